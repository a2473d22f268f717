"""The file that `fixbook cases new` starts a case with."""

from datetime import date

from fixbook_kb.cases.unfinished import STAND_IN_LINE, STAND_IN_LOOKALIKE


def case_template(id: str) -> str:
    return f"""\
format = 2
id = "{id}"
title = "TODO: the fault, in plain words"
checked = {date.today()}
cause = "TODO: what happened, in a sentence or two"
# Error lines as they are printed. Single quotes keep backslashes as they are.
messages = ['SomeError: {STAND_IN_LINE}']
symptoms = ["TODO: how somebody would describe it without a log"]
# What is true of every machine with this fault, such as "os == windows".
conditions = []
sources = ["TODO: a link to where it was reported"]
example = '''
SomeError: {STAND_IN_LINE}
'''
near_miss = '''
SomeError: {STAND_IN_LOOKALIKE}
'''

[[signatures]]
pattern = '{STAND_IN_LINE}'

[[fixes]]
id = "first"
# Such as setting, model-file or install-package. Or write `do = "update-app"` in place of kind and text.
kind = "setting"
text = "TODO: what to do, and where"
# confirmed, suggested, failed or superseded
outcome = "suggested"
commands = []
sources = []
"""
