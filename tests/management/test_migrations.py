"""Each migration that follows the first keeps what was stored."""


def test_altering_the_tables_keeps_their_rows_and_gives_no_deleted_number_again(installation, foundry):
    installation.set_up(foundry.endpoint)
    server = installation.serve()
    socket = installation.socket(server)
    kept, deleted = socket.ask("kept"), socket.ask("deleted")
    installation.api(server).delete(f"/conversations/{deleted['conversation']}").raise_for_status()
    server.kill()

    for app in ("chat", "pools"):
        installation.run("migrate", app, "0001")
    server = installation.serve()

    assert installation.api(server).get(f"/turns/{kept['id']}").json() == kept
    new = installation.socket(server).ask("new")
    assert (new["id"], new["conversation"]) == (deleted["id"] + 1, deleted["conversation"] + 1)
