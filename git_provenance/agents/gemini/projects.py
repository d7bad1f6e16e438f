"""Which directory one of Gemini CLI's project folders stands for."""

from __future__ import annotations

from pathlib import Path

from git_provenance.agents import file_lookup
from git_provenance.agents.json_values import as_dict, json_or_none
from git_provenance.core.hashing import sha256


def project_hash(directory: str) -> str:
    return sha256(directory)


def project_root(project: Path) -> str:
    if root := file_lookup.read_start(project / ".project_root").strip():
        return root
    listed = as_dict(
        as_dict(json_or_none(file_lookup.read_start(project.parent.parent / "projects.json"))).get("projects")
    )
    return next((root for root, slug in listed.items() if slug == project.name), "")
