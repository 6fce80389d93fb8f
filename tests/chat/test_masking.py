"""All numbers here are published test numbers, or generated."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

from supportdesk.chat.masking import mask
from supportdesk.chat.masking.own_numbers import OwnNumber

spacers = st.sampled_from(["", " ", "-", ".", "  ", " - ", "\u00a0", "\u2009", "\u200b", "\t", "–"])


def digits(count):
    return st.text("0123456789", min_size=count, max_size=count)


@st.composite
def cards(draw):
    prefix, length = draw(st.sampled_from([("4", 16), ("51", 16), ("2221", 16), ("37", 15), ("6011", 16), ("62", 19)]))
    body = prefix + draw(digits(length - len(prefix) - 1))
    return body + luhn.calc_check_digit(body)


def spaced(number, data):
    return "".join(char + data.draw(spacers) for char in number[:-1]) + number[-1]


@given(cards(), st.data())
def test_a_card_is_masked_however_it_is_spaced(card, data):
    assert mask(f"She paid with {spaced(card, data)}, twice.") == (
        f"She paid with [card ••••{card[-4:]}], twice.",
        ("card",),
    )


@given(st.sampled_from([("ES", 20), ("DE", 18), ("NO", 11)]), st.booleans(), st.data())
def test_an_iban_is_masked_however_it_is_spaced(country, lower, data):
    code, account = country[0], data.draw(digits(country[1]))
    number = code + iban.calc_check_digits(f"{code}00{account}") + account
    written = spaced(number.lower() if lower else number, data)
    assert mask(f"Send it to {written} today") == (f"Send it to [IBAN ••••{number[-4:]}] today", ("IBAN",))


@given(cards(), digits(4), digits(3))
def test_no_neighbouring_number_hides_a_card(card, before, after):
    in_fours = " ".join(card[start : start + 4] for start in range(0, len(card), 4))
    masked = mask(f"1{before} {in_fours} {after}").text
    assert sum(map(str.isdigit, masked)) <= len("1" + before + after) + 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4111 1111 1111 1111 12/27 cvv 123", "[card ••••1111] 12/27 cvv [secret ••••]"),
        ("4111 1111\n1111 1111", "[card ••••1111]"),
        ("3782 822463 10005\n5555555555554444", "[card ••••0005]\n[card ••••4444]"),
        ("card4111111111111111exp", "card[card ••••1111]exp"),
        ("４１１１ １１１１ １１１１ １１１１", "[card ••••1111]"),
        ("for the order 4111 1111 1111 1111", "for the order [card ••••1111]"),
        ("card number: 4111 1111 1111 1112", "card number: [card ••••1112]"),
        ("tarjeta 4222222222222", "tarjeta [card ••••2222]"),
        ("IBAN:GB82 WEST 1234 5698 7654 32 BIC X", "IBAN:[IBAN ••••5432] BIC X"),
        ("my password is hunter22.", "my password is [secret ••••]."),
        ('{"api_key": "abc123def"}', '{"api_key": "[secret ••••]"}'),
        ("postgres://app:s3cret@db.example/x", "postgres://app:[secret ••••]@db.example/x"),
        ("key " + "sk_live_" + "a1" * 12, "key [secret ••••]"),
        ("Bearer " + "eyJ" + "a1" * 9 + ".eyJ" + "b" * 9 + ".c", "Bearer [secret ••••]"),
        ("a -----BEGIN RSA " + "PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY----- b", "a [secret ••••] b"),
    ],
)
def test_what_is_sensitive_goes_and_the_rest_stays(text, expected):
    assert mask(text).text == expected
    assert mask(expected).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "order #4111111111111111",
        "Tracking number: 378282246310005",
        "41111111\n11111111",
        "1Z999AA10123456784 RR123456785ES",
        "The password is wrong! Password: reset it at https://acme.example/reset?step=2",
        "password: https://acme.example/reset/12345",
        "task-force-for-the-long-running-refund-cases-of-2027",
        "R$ 12,29 on 2027-01-02 10:30:45, ES12 3456",
    ],
)
def test_other_text_stays_intact(text):
    assert mask(text) == (text, ())


@given(
    st.sampled_from(
        [
            "###-#######-#######",
            "+## ### ### ### ###",
            "### ### #### ### ### ####",
            "(###) ###-####",
            "49###########",
            "94## #### #### #### #### ##",
            "############",
            "order ################",
        ]
    ),
    digits(24),
)
def test_order_phone_and_tracking_numbers_stay_intact(form, supply):
    text = form.replace("#", "{}").format(*supply)
    assert mask(text) == (text, ())


def test_a_tenants_own_kind_of_number_is_found_by_prefix_and_length():
    loyalty = OwnNumber("loyalty number", "LY-7", 9)
    text = "ly7 123 456, LY7123456, LY71234567, FLY7123456, LY712345"
    expected = "[loyalty number ••••], [loyalty number ••••], LY71234567, FLY7123456, LY712345"
    assert mask(text, [loyalty]) == (expected, ("loyalty number",))


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("> 4111 1111\n> 1111 1111", "> [card ••••1111]"),
        ("> > ES91 2100 0418\r\n> > 4502 0005 1332", "> > [IBAN ••••1332]"),
        ("4111,1111,1111,1111", "[card ••••1111]"),
        ("4111*1111*1111*1111", "[card ••••1111]"),
        ("| 4111 | 1111 | 1111 | 1111 | 12/27 |", "| [card ••••1111] | 12/27 |"),
        ("Password:\nHunter22!", "Password:\n[secret ••••]"),
        ("my password was Hunter22!", "my password was [secret ••••]"),
    ],
)
def test_a_pasted_email_or_table_hides_nothing_from_the_mask(text, safe):
    assert mask(text).text == safe


@pytest.mark.parametrize(
    "text",
    ["4111, 1111, 1111, 1111", "orders 4111,1111,1111,1111", "1042,4111,1111,1111,1111", "the password was wrong"],
)
def test_a_list_of_short_numbers_and_talk_of_passwords_stay(text):
    assert mask(text).text == text


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("Password:\u00a0{}", "hunter22"),
        ("Password\u202f:\u200b {}", "hunter22"),
        ("Password:     {}\nUser:         ana", "hunter22"),
        ("Password      : {}", "hunter22"),
        ("> Password:\r\n>     {}", "hunter22"),
        ("**Password:** {}", "hunter22"),
        ("**Password**: {}", "hunter22"),
        ("__Password:__ {}", "hunter22"),
        ("Password: {}", "*Sunshine"),
        ("Password: {} Is it right?", "Sunshine!"),
        ("my password is: {}", "Sunshine!"),
        ("password = {}", "Sunshine#"),
        ("Password: {}.", "O'Brien123"),
        ("my password is {}, I think", "O'Brien123"),
        ('{{"password":"{}","user":"ana"}}', "O'Brien123"),
        ("SECRET_KEY={}\nDEBUG=1", "madeupletters"),
        ("SECRET_KEY = '{}'", "made-up-(letters)"),
        ("AWS_SECRET_ACCESS_KEY={}", "madeUp/madeUp+madeUp"),
        ("aws_secret_access_key = {}", "madeUp/K7madeUp"),
        ("export DB_PASS={}", "sunshine"),
        ("CVV number: {}", "123"),
        ("CVV code is {}.", "123"),
        ("**CVC:**      {}", "1234"),
        ("PIN: {}", "4821"),
        ("PIN {}", "4821"),
        ("my pin is {}, thanks", "4821"),
        ("card_pin={}", "4821"),
        ("Pin number\u00a0{}", "482100"),
    ],
)
def test_a_labelled_secret_goes_however_it_is_laid_out(form, secret):
    safe = form.format("[secret ••••]")
    assert mask(form.format(secret)).text == safe
    assert mask(safe) == (safe, ())


BEGIN, END = (f"-----{word} PRIVATE KEY-----" for word in ("BEGIN", "END"))
KEY_LINE = "madeUp0+" * 8


@pytest.mark.parametrize(
    "text",
    [
        "The password is incorrect!",
        "The password is *wrong*",
        "Password: doesn't work. Password: Invalid!",
        "**Password:** forgotten, so **Password:** change it",
        "The secret key is missing and SECRET_KEY is required. primary_key=12345678",
        "Pin 2027 to the top. The spin is 4821. The PIN is 4 digits. The pin was 2027-01-02's.",
        "The CVV code is wrong on order 1234",
        f"My file starts with {BEGIN} and is refused. Why?",
        f"It has {BEGIN}\nat the top and {END} at the bottom.",
    ],
)
def test_talk_of_secrets_stays(text):
    assert mask(text) == (text, ())


@pytest.mark.parametrize(
    ("form", "key"),
    [
        ("{}\nThanks\nWhy is it refused?", f"{BEGIN}\n{KEY_LINE}\n{KEY_LINE}\nab0=="),
        ("{} is refused. Why?", f"{BEGIN} {KEY_LINE} madeUp"),
        ("> {}\n\nWhy?", f"{BEGIN}\n> {KEY_LINE}\n> {KEY_LINE}"),
        ('"{}" Why?', rf"{BEGIN}\n{KEY_LINE}\n{KEY_LINE}"),
        ("{} Why?", f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n{KEY_LINE}\nabc\n{END}"),
        (f"Is {BEGIN} right? Here: {{}} Why?", f"{BEGIN}\n{KEY_LINE}\n{END}"),
        (f"log: {BEGIN}\nlog: {{}} Why?", f"{KEY_LINE}\nlog: abc\nlog: {END}"),
    ],
)
def test_only_the_key_goes_after_a_begin_line(form, key):
    assert mask(form.format(key)).text == form.format("[secret ••••]")
