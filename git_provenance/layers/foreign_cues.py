"""The commonest words of cause and choice in the main languages other than English."""

from __future__ import annotations

from git_provenance.layers.phrases import Phrases, any_phrase


def _in_any_script(spaced: str, unspaced: str) -> Phrases:
    """Chinese, Japanese and Korean words have no boundary to look for."""
    return Phrases([*any_phrase(spaced).choices, *any_phrase(unspaced, "", "").choices])


DIAGNOSIS = _in_any_script(
    """
    ursache ; das problem (?:ist|war) ; (?:la|a) causa ; (?:el|o|il) problema (?:es|era|é|è) ; la cause
    le (?:problème|bug) (?:est|était|vient|venait) ; причина ; проблема (?:была )?в
    """,
    "原因 ; 问题在于 ; 问题是 ; 問題は ; 원인 ; 문제는",
)
CONTRAST = _in_any_script(
    "(?:an)?statt ; anstelle ; en (?:lugar|vez) de ; em vez de ; au lieu d[eu]? ; plutôt qu?e? ; invece ; вместо",
    "而不是 ; 而非 ; 改用 ; 代わりに ; ではなく ; 대신",
)
CAUSE = _in_any_script(
    """
    weil ; denn ; damit ; deshalb ; sonst ; porque ; ya que ; puesto que ; para (?:evitar|que) ; pois ; parce qu?e?
    puisque ; afin (?:de|que) ; pour éviter ; (?<=, )car ; perché ; poiché ; per evitare ; omdat ; ponieważ
    потому что ; так как ; поскольку ; поэтому ; чтобы ; из-за
    """,
    "因为 ; 因為 ; 由于 ; 所以 ; 为了 ; 避免 ; 导致 ; ため ; ので ; なぜなら ; 때문 ; 위해 ; 므로",
)
CONSTRAINT = _in_any_script(
    """
    keine? ; niemals ; muss ; darf ; no (?:uses|cambies|toques|añadas) ; debe ; nunca ; não (?:use|mude|altere) ; deve
    n'utilise[zr]? ; ne (?:pas|touche|change)z? ; doit ; non usare ; не (?:используй|меняй|трогай|надо) ; нельзя
    """,
    "不要 ; 必须 ; 不能 ; 别用 ; ないで ; 必ず ; 禁止 ; 지 마 ; 반드시",
)
NARRATION = _in_any_script(
    "^(?:lass mich|ich (?:schaue|prüfe|lese)|déjame|voy a (?:revisar|leer|ver)|je vais (?:lire|vérifier)|посмотрю)",
    "让我 ; 我先 ; 確認します ; 見てみ ; 확인하겠",
)
REQUEST = _in_any_script(
    """
    bitte ; füge ; erstelle ; behebe ; añade ; agrega ; crea ; corrige ; arregla ; adicione ; corrija ; ajoute
    aggiungi ; добавь ; исправь ; сделай
    """,
    "请 ; 添加 ; 修复 ; 实现 ; 帮我 ; ください ; 追加 ; 修正 ; 実装 ; 해줘 ; 주세요",
)
