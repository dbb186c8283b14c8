from tests.client.generate import ROOT, files

for path, text in files():
    (ROOT / path).write_text(text)
