# Deploys the hosted agent to a Foundry project that exists already. `supportdesk init` puts this folder together with
# the agent's code and the lock, and prints the azd commands.
name: supportdesk-agent

requiredVersions:
  azd: ">=1.34.2"
  extensions:
    azure.ai.agents: ">=1.0.0-beta.19"

infra:
  provider: microsoft.foundry

services:
  foundry:
    host: azure.ai.project
    endpoint: ${FOUNDRY_PROJECT_ENDPOINT}

  assistant:
    host: azure.ai.agent
    kind: hosted
    name: "support"
    description: The assistant of Supportdesk's support agents.
    uses: [foundry]
    project: .
    language: docker
    docker:
      remoteBuild: true
    protocols:
      - protocol: responses
        version: 2.0.0
    env:
      SUPPORTDESK_AGENT_MODEL: ${SUPPORTDESK_AGENT_MODEL}
      # Otherwise questions and answers go into traces, which the whole project can read.
      OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "false"
    container:
      resources:
        cpu: "0.5"
        memory: 1Gi
    sessionConfiguration:
      idleTimeoutSeconds: 900 # keep the assistant's idle_timeout in the desk the same
