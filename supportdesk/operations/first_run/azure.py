"""The folder from which the agent is deployed, and the commands that an operator runs against Azure."""

import hashlib
import re
from pathlib import Path
from shlex import quote
from urllib.parse import urlsplit

PACKAGE = Path(__file__).parents[2]
ROOT = PACKAGE if (PACKAGE / "deploy").is_dir() else PACKAGE.parent  # in the wheel, or beside a checkout's package
ROLE_FILE = "impersonation-role.json"

# The comments hold no quote marks, since an interactive zsh does not skip them.
COMMANDS = """\
# Sign in, and find the project. Choose the subscription that holds it.
az login
ACCOUNT_ID=$(az cognitiveservices account list --query "[?properties.customSubDomainName=='{account}'].id" -o tsv)
PROJECT_ID="${{ACCOUNT_ID:?is empty: this subscription has no such Foundry account}}"/projects/{project}

# The two roles of the desk. IDENTITY is the object ID of its managed identity, service principal or user.
az role definition create --role-definition \\
  "$(sed -e "s|ACCOUNT_ID|$ACCOUNT_ID|" -e {name_the_role} {role_file})"
az role assignment create --assignee "${{IDENTITY:?}}" --role 'Foundry Agent Consumer' --scope "${{PROJECT_ID:?}}"
az role assignment create --assignee "${{IDENTITY:?}}" --role {role} --scope "${{ACCOUNT_ID:?}}"

# The bundled agent, unless {agent} is already deployed. MODEL is the name of a model deployment in the project.
GROUP=$(echo "$ACCOUNT_ID" | cut -d/ -f5)
LOCATION=$(az resource show --ids "$ACCOUNT_ID" --query location -o tsv)
az acr create --resource-group "$GROUP" --location "$LOCATION" --name {registry} --sku Basic
az role assignment create --role AcrPull --scope "$(az acr show --name {registry} --query id -o tsv)" \\
  --assignee "$(az resource show --ids "$PROJECT_ID" --query identity.principalId -o tsv)"
cd {folder}
azd auth login
azd extension install azure.ai.agents
azd env new live --subscription "$(echo "$ACCOUNT_ID" | cut -d/ -f3)" --location "$LOCATION"
azd env set AZURE_TENANT_ID "$(az account show --query tenantId -o tsv)"
azd env set AZURE_RESOURCE_GROUP "$GROUP"
azd env set AZURE_AI_PROJECT_ID "$PROJECT_ID"
azd env set FOUNDRY_PROJECT_ENDPOINT {endpoint}
azd env set AZURE_CONTAINER_REGISTRY_ENDPOINT "$(az acr show --name {registry} --query loginServer -o tsv)"
azd env set SUPPORTDESK_AGENT_MODEL "${{MODEL:?}}" && azd deploy
cd -
"""


def azure_commands(endpoint: str, agent: str, folder: Path) -> str:
    """For a POSIX shell. The endpoint does not name the subscription or resource group, so they look those up."""
    url = urlsplit(endpoint)
    on_foundry = re.fullmatch(r"([a-z0-9-]+)\.services\.ai\.azure\.\w+", url.hostname or "")
    account = on_foundry[1] if on_foundry else "ACCOUNT"
    words = {
        "account": account,
        "project": url.path.rpartition("/")[2],
        "name_the_role": f"s|ACCOUNT_NAME|{account}|",  # no two roles in a directory may share a name
        "role": f"Supportdesk impersonation on {account}",
        "role_file": str(folder / ROLE_FILE),
        "registry": f"supportdesk{hashlib.sha256(account.encode()).hexdigest()[:10]}",  # nor two registries anywhere
        "folder": str(folder),
        "endpoint": endpoint,
        "agent": agent,
    }
    return COMMANDS.format(**{name: quote(word) for name, word in words.items()})


def write_agent_folder(folder: Path, agent: str) -> list[Path]:
    """Adds the files that are missing. Returns those that differ from this version's, and leaves them as they are."""
    sources = {path.name: path for path in (ROOT / "deploy" / "agent").iterdir() if path.is_file()}
    sources |= {ROLE_FILE: ROOT / "deploy" / ROLE_FILE, "requirements.lock": ROOT / "requirements.lock"}
    sources |= {str(path.relative_to(PACKAGE)): path for path in (PACKAGE / "agent").rglob("*.py")}
    contents = {folder / name: path.read_bytes() for name, path in sources.items()}
    manifest = folder / "azure.yaml"
    contents[manifest] = contents[manifest].replace(b'name: "support"', f'name: "{agent}"'.encode())
    for path, content in contents.items():
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return sorted(path for path, content in contents.items() if path.read_bytes() != content)
