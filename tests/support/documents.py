"""Small PDF and Word files, made on the spot."""

import io

import docx
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf_file(*lines, pages=1, password=None, drawing=b""):
    writer = PdfWriter()
    font = _dictionary(
        Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"), Encoding=NameObject("/WinAnsiEncoding")
    )
    for _ in range(pages):
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        text = "".join(f"({line}) Tj T* " for line in lines).encode("cp1252")
        stream.set_data(b"BT /F1 12 Tf 14 TL 50 750 Td " + text + b"ET " + drawing)
        page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
        page.replace_contents(stream.flate_encode())
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(data := io.BytesIO())
    return data.getvalue()


def word_file(title, text, more=lambda document: None):
    document = docx.Document()
    document.add_heading(title, 0)
    document.add_paragraph(text)
    more(document)
    document.save(data := io.BytesIO())
    return data.getvalue()
