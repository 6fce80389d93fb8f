import asyncio
import os
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import asynccontextmanager

import aiohttp
import openai
import pytest

from supportdesk.emulator import Emulator
from supportdesk.emulator.cli import add_arguments
from supportdesk.emulator.server import CannotStart
from tests.emulator.rig import OTHER_SESSION, connect, finish, read_until, running


@asynccontextmanager
async def command(folder, *flags, **agent_settings):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SUPPORTDESK_")}
    environment |= {f"SUPPORTDESK_AGENT_{name}": value for name, value in agent_settings.items()}
    arguments = ["-m", "supportdesk.emulator", "--port", "0", "--data-dir", folder, *flags]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(sys.executable, *arguments, env=environment, **pipes)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def endpoint_of(process):
    return (await process.stdout.readline()).decode().split()[-1]


async def test_the_command_serves_obeys_its_flags_logs_no_text_and_ends_turns_on_sigterm(tmp_path):
    async with command(tmp_path, "--stateless", "--session-quota", "1", WORD_DELAY="600") as process:
        endpoint = await endpoint_of(process)
        async with aiohttp.request("GET", endpoint.replace("/api/projects/local", "/readiness")) as ready:
            assert ready.status == 200
        async with connect(endpoint) as client:
            assert "turned off" in (await client.ask("/note private words")).text
            with pytest.raises(openai.RateLimitError):
                await client.ask("private words", session=OTHER_SESSION)
            with pytest.raises(openai.BadRequestError):
                await client.ask("Hello", before=[{"type": "message", "role": "private words", "content": "x"}])
            stream = await client.start("private words")
            await read_until(stream, "response.output_text.delta")
            process.terminate()
            assert (await finish(stream)).response.status == "failed"
            assert await process.wait() == 0
        assert await process.stdout.read() == b""
        log = (await process.stderr.read()).decode()
        assert "private words" not in log
        assert len(log.splitlines()) == 1, log  # the malformed request


async def test_the_command_exits_when_its_parent_closes_stdin(tmp_path):
    async with command(tmp_path, "--exit-with-stdin") as process:
        await endpoint_of(process)
        process.stdin.close()
        assert await process.wait() == 0


async def test_a_bad_setting_is_one_line_that_names_it(tmp_path):
    async with command(tmp_path, NOTES="perhaps") as process:
        assert await process.wait() == 1
        (line,) = (await process.stderr.read()).decode().splitlines()
        assert line.startswith("SUPPORTDESK_AGENT_NOTES")


async def test_a_folder_or_port_in_use_is_refused_and_the_first_emulator_runs_on(client, tmp_path):
    with pytest.raises(CannotStart, match="Another emulator"):
        await Emulator(tmp_path).__aenter__()
    with pytest.raises(CannotStart, match="--port"):
        await Emulator(tmp_path / "other", port=client.emulator.port).__aenter__()
    assert (await client.ask("Hello")).outcome == "completed"


async def test_a_model_without_an_address_is_refused_rather_than_ignored(tmp_path):
    with pytest.raises(CannotStart, match="MODEL_URL"):
        await running(tmp_path, model="gpt").__aenter__()


@pytest.mark.parametrize("flag", ["--cold-start=-1", "--idle-timeout=nan", "--session-quota=1.5", "--port=x"])
def test_a_flag_with_an_impossible_value_is_refused(flag, capsys):
    parser = ArgumentParser()
    add_arguments(parser)
    with pytest.raises(SystemExit):
        parser.parse_args([flag])
    assert "0 or more" in capsys.readouterr().err


def test_listing_the_flags_imports_no_sdk():
    code = "import sys, supportdesk.emulator.cli; print({'azure', 'openai', 'django'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
