"""The least that a Chainlit application can do to relay a reply. It runs in Chainlit's own environment."""

import chainlit
import openai

responses = openai.AsyncOpenAI().responses


@chainlit.on_message
async def answer(question):
    stream = await responses.create(
        input=[{"role": "user", "content": question.content}],
        stream=True,
        extra_body={"agent_session_id": "made-up"},
        extra_headers={"x-ms-user-identity": "made-up"},
    )
    shown = chainlit.Message("")
    async for event in stream:
        if event.type == "response.output_text.delta":
            await shown.stream_token(event.delta)
    await shown.update()
