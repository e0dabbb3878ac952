from inkhorn import DocumentError


def test_an_error_shows_control_characters_as_text():
    error = DocumentError("a\x1b]0;title\x07\r\x9b\u202e é\t\n")
    assert str(error) == r"a\x1b]0;title\x07\r\x9b\u202e" + " é\t\n"
