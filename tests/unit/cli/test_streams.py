from inkhorn.cli.streams import announce, printable, report


def test_text_cannot_command_a_terminal():
    assert printable("a\x1b]0;title\x07\rb\x9b\tc\r\n") == "a�]0;title��b�\tc\r\n"


def test_a_message_shows_control_characters_as_text(capsys):
    announce("Converted \x1b[2J")
    report("Converting \x1b[2J")
    assert capsys.readouterr() == ("Converted \\x1b[2J\n", "Converting \\x1b[2J\n")
