def test_servers_that_start_at_once_on_an_empty_database_agree_and_a_key_changes_only_when_all_have_gone(
    installation, redis
):
    installation.env["REDIS_URL"] = redis.url
    servers = [installation.launch(), installation.launch()]
    for server in servers:
        server.wait_until_healthy()
    assert "different SECRET_KEY" in installation.launch(SECRET_KEY="a new key").refusal()
    for server in servers:
        server.kill()
    assert installation.serve(SECRET_KEY="a new key").health() == 200
