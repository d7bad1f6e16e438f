"""The prefixes by which vendors mark their tokens."""

from git_provenance.scrub.lazy_patterns import word_set

# kind: prefixes. A random tail must follow, so a short prefix is no risk to ordinary names.
PREFIXES = {
    "1Password token": "ops_eyJ",
    "Adobe secret": "p8e-",
    "age key": "AGE-SECRET-KEY-1",
    "Alibaba key": "LTAI",
    "Anthropic key": "sk-ant-",
    "Atlassian token": "ATATT ATCTT ATBB",
    "AWS key": "ABSK bedrock-api-key- IQoJb3JpZ2lu FwoGZXIvYXdz",
    "Brevo key": "xkeysib- xsmtpsib-",
    "Buildkite token": "bkua_ bkct_",
    "CircleCI token": "CCIPAT_ CCIPRJ_",
    "Clojars token": "CLOJARS_",
    "Databricks token": "dapi dose",
    "DigitalOcean token": "dop_v1_ doo_v1_ dor_v1_",
    "Docker token": "dckr_pat_ dckr_oat_ SWMTKN-1-",
    "Doppler token": "dp.pt. dp.st. dp.sa. dp.ct.",
    "Dropbox token": "sl.u. sl.B",
    "Dynatrace token": "dt0c01. dt0s01.",
    "EasyPost key": "EZAK EZTK",
    "Facebook token": "EAAB EAAC EAAG EAAM",
    "Figma token": "figd_",
    "Fly.io token": "fo1_ fm1r_ fm1a_ fm2_",
    "GitHub token": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "GitLab token": "glpat- gldt- glrt- glptt- glcbt- gloas- glagent-",
    "Google key": "AIza GOCSPX- ya29. 1//0",
    "Grafana token": "glsa_ glc_ eyJrIjoi",
    "Groq key": "gsk_",
    "Heroku key": "HRKU-",
    "HubSpot token": "pat-na1- pat-eu1-",
    "Hugging Face token": "hf_ api_org_",
    "LangSmith key": "lsv2_",
    "Linear key": "lin_api_ lin_oauth_",
    "Mapbox token": "sk.eyJ",
    "Netlify token": "nfp_",
    "New Relic key": "NRAK- NRII- NRJS- NRAA-",
    "Notion token": "ntn_",
    "npm token": "npm_",
    "NVIDIA key": "nvapi-",
    "OpenAI key": "sk-proj- sk-svcacct- sk-admin-",
    "OpenRouter key": "sk-or-",
    "OpenShift token": "sha256~",
    "Perplexity key": "pplx-",
    "Pinecone key": "pcsk_",
    "PlanetScale token": "pscale_",
    "PostHog key": "phx_",
    "Postman key": "PMAK-",
    "Pulumi token": "pul-",
    "PyPI token": "pypi-Ag",
    "Render key": "rnd_",
    "Replicate token": "r8_",
    "RubyGems key": "rubygems_",
    "SendGrid key": "SG.",
    "Sentry token": "sntrys_ sntryu_",
    "Shopify token": "shpat_ shpca_ shppa_ shpss_",
    "Slack token": "xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxp- xoxr- xoxs- xapp-",
    "SonarQube token": "squ_ sqp_ sqa_",
    "Sourcegraph token": "sgp_",
    "Square token": "sq0csp- sq0atp- EAAA",
    "Stripe key": "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
    "Supabase key": "sbp_ sb_secret_",
    "Tailscale key": "tskey-",
    "Tavily key": "tvly-",
    "Vault token": "hvs. hvb. hvr.",
    "xAI key": "xai-",
}

# Tokens that are known by something other than their beginning: kind, a piece that each holds, and pattern.
SHAPES = (
    ("Airtable token", "pat", r"pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"),
    ("Azure secret", "Q~", r"[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    ("Azure secret", "JQQJ9", r"[A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{19,}"),
    ("Discord token", ".", r"[MNO][\w-]{23,27}+\.[\w-]{6}\.[\w-]{27,}"),
    ("Terraform token", ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40,}"),
)

# Prefixes of identifiers and digests, which look like tokens and are public.
PUBLIC = word_set(
    """acct agent asst batch build cache call ch chatcmpl checkpoint chunk cmpl commit conv cs cus deps dpl
    evt fc file ftjob gen hash id img in index item job md5 message msg node order org part pi pk pm
    price prj prod proj prt req request resp rev rs run ses sess session seti sha sha1 sha256 sha384
    sha512 snapshot span srvtoolu step sub task team temp thread tmp tool toolu tooluse trace turn tx
    txn user vs"""
)
