"""From signing in to the console, in a browser that prefers Spanish."""

from playwright.sync_api import expect

from tests.support.cast import PASSWORD, change
from tests.support.scripted_foundry import created, delta, failed


def test_a_spanish_browser_gets_spanish_throughout_and_can_switch(desk, cast, foundry, browsers):
    tab = browsers.open(desk.url, locale="es-AR").go("/sign-in/")
    page = tab.page

    def switch(language, code):
        address = page.url
        tab.button(language).click()
        expect(page.locator("html")).to_have_attribute("lang", code)
        expect(page).to_have_url(address)

    tab.sees("Usa el correo con el que te invitaron.")
    switch("English", "en")
    switch("Español", "es")
    page.get_by_label("Correo").fill(cast.admin.email)
    page.get_by_label("Contraseña").fill(PASSWORD)
    tab.button("Iniciar sesión").click()
    tab.sees("Pregunta sobre Acme")

    change(cast.pool, paused=True)
    foundry.script("hola", [created(), delta("Un momento"), failed("server_error")])
    page.get_by_role("textbox", name="Pregunta").fill("hola")
    tab.button("Enviar").click()
    tab.sees("Un administrador pausó el asistente")
    expect(tab.conversations).to_contain_text("En cola")
    change(cast.pool, paused=False)
    tab.sees("El asistente tuvo un error.")
    expect(tab.button("Reintentar")).to_be_visible()

    page.get_by_role("link", name="Consola").click()
    page.get_by_role("link", name="Miembros").click()
    tab.sees("Quién puede usar el asistente")
    switch("English", "en")
    tab.sees("Who may use the assistant")
