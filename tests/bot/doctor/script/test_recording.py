from fixbook.doctor.script.recording import Log


def test_a_long_log_keeps_whole_lines_of_its_start_and_end():
    log = Log(head=20, tail=30)
    for number in range(1000):
        log.add(b"line %d\n" % number)
    assert log.text() == "line 0\nline 1\n[...]\nline 997\nline 998\nline 999\n"
