"""The suspects and steps that the bundled rules give for faults without a case."""

import pytest

from fixbook.answer.evidence import Evidence
from tests.tracebacks import BANNER, STARTED, failed_import, import_times, running, traceback

RAISED = running("KeyError: 'samples'", "custom_nodes/Lantern/nodes.py:blur")
NO_CV2 = "ModuleNotFoundError: No module named 'cv2'"


def step_ids(answer):
    return [step.id for step in answer.steps]


def walk(book, text):
    """Every step, by ruling out the first until none is left."""
    evidence, taken = book.examine(text), []
    while steps := book.answer(evidence, ruled_out=[step.id for step in taken]).steps:
        taken.append(steps[0])
        assert len(taken) < 30
    return taken


def test_the_addon_that_raised_is_the_suspect_though_no_case_is_known(book):
    answer = book.ask(RAISED)
    assert (answer.verdict, answer.matches) == ("none", [])
    assert [(each.kind, each.name) for each in answer.suspects] == [("addon", "Lantern")]
    assert (answer.steps[0].id, answer.steps[0].basis) == ("update-addon:lantern", "rule")
    assert len(answer.steps) <= 5
    assert len({step.kind for step in answer.steps[:3]}) == 3


@pytest.mark.parametrize(
    ("error", "first"),
    [
        (NO_CV2, "install-addon-requirements:lantern"),
        ("ModuleNotFoundError: No module named 'lantern.helpers'", "reinstall-addon:lantern"),
        ("ModuleNotFoundError: No module named 'comfy.quant_ops'", "update-app"),
        ("ImportError: cannot import name 'lcm' from 'comfy.samplers'", "update-addon:lantern"),
    ],
)
def test_why_an_addon_did_not_load_decides_the_first_step(book, error, first):
    answer = book.ask(BANNER + failed_import("Lantern", error) + import_times(failed=["Lantern"]) + STARTED)
    assert step_ids(answer)[0] == first
    assert "Lantern" in [each.name for each in answer.suspects]


def test_each_failed_addon_gets_its_first_step_before_any_gets_a_second(book):
    failures = failed_import("Lantern", NO_CV2) + failed_import(
        "Tide", "NameError: name 'moon' is not defined"
    )
    answer = book.ask(BANNER + failures + import_times(failed=["Lantern", "Tide"]) + STARTED)
    assert step_ids(answer)[:2] == ["install-addon-requirements:lantern", "update-addon:tide"]


@pytest.mark.parametrize(
    ("loaded", "kind"), [("ComfyUI_IPAdapter_plus", "input-data"), ("Tide", "install-addon")]
)
def test_a_missing_node_was_renamed_if_its_pack_is_loaded(book, loaded, kind):
    refusal = "got prompt\nCannot execute because node IPAdapterApply does not exist.\n"
    first = book.ask(BANNER + import_times(loaded=[loaded]) + STARTED + refusal).steps[0]
    assert first.kind == kind
    assert "ComfyUI_IPAdapter_plus" in first.text


def test_a_misspelt_flag_gets_its_spelling_and_no_guesses(book):
    steps = book.ask(
        "I start ComfyUI and get:\nmain.py: error: unrecognized arguments: --preview_method auto"
    ).steps
    assert "--preview-method" in steps[0].text
    assert all(step.basis != "general" for step in steps)


def test_a_healthy_log_is_called_healthy(book):
    answer = book.ask(BANNER + import_times(loaded=["Lantern"]) + "No target revision found.\n" + STARTED)
    assert answer.healthy
    assert (answer.error, answer.log_request, answer.help_request) == (None, None, None)
    assert answer.steps == answer.matches == answer.suspects == []


@pytest.mark.parametrize(
    "text",
    [
        "Hi all, nice to be here!",
        "Feature request: it would be great if ComfyUI did not run out of memory so soon.",
        "npm ERR! code ENOSPC\nnpm ERR! nospc ENOSPC: no space left on device, write",
        'psql: ERROR: could not extend file "base/1/2": No space left on device',
    ],
)
def test_what_is_no_fault_of_these_apps_gets_no_advice(book, text):
    answer = book.ask(text)
    assert answer.steps == answer.suspects == answer.matches == []
    assert not answer.healthy


def test_what_was_tried_is_not_offered(book):
    kinds = {
        step.kind for step in walk(book, "I already updated and reinstalled ComfyUI, and it is still slow.")
    }
    assert kinds
    assert not kinds & {"update-app", "rebuild-environment"}


@pytest.mark.parametrize(
    ("text", "tracker"),
    [
        ("My ComfyUI gives wrong results.", "https://github.com/Comfy-Org/ComfyUI/issues"),
        (RAISED.replace("Lantern", "comfyui-kjnodes"), "https://github.com/kijai/ComfyUI-KJNodes/issues"),
    ],
)
def test_ruling_steps_out_skips_none_and_ends_at_the_tracker(book, text, tracker):
    steps = walk(book, text)
    ids, shown = [step.id for step in steps], step_ids(book.ask(text))
    assert ids[: len(shown)] == shown
    assert len(set(ids)) == len(ids)
    assert (steps[-1].kind, steps[-1].sources) == ("report-upstream", [tracker])


def test_an_unknown_addon_is_not_reported_to_the_apps_tracker(book):
    last = walk(book, RAISED)[-1]
    assert (last.kind, last.target, last.sources) == ("report-upstream", "Lantern", [])


def test_a_name_from_a_log_is_never_installed(book):
    steps = walk(book, failed_import("Lantern", "ModuleNotFoundError: No module named 'reqeusts'"))
    assert not any("reqeusts" in command for step in steps for command in step.commands)


def test_a_folder_that_was_only_guessed_is_in_no_command(book):
    steps = walk(book, BANNER + "My Impact Pack nodes give wrong masks.")
    assert "update-addon:comfyui-impact-pack" in [step.id for step in steps]
    assert not any("custom_nodes" in command for step in steps for command in step.commands)


def test_a_quoted_warning_is_not_called_absent(book):
    answer = book.ask("UserWarning: the kettle is cold")
    assert answer.error
    assert "no error line" not in answer.log_request


def test_a_possible_case_comes_with_a_post_for_helpers(book):
    answer = book.ask("AssertionError: Torch not compiled with CUDA enabled")
    assert answer.verdict == "possible"
    assert "Torch not compiled" in answer.help_request


def test_stored_evidence_answers_alike_and_keeps_no_secret(book):
    token = "hf_" + "FAKE" * 9
    evidence = book.examine(traceback(f"KeyError: '{token}'", "custom_nodes/Lantern/nodes.py:blur"))
    stored = evidence.model_dump_json()
    assert token not in stored
    assert book.answer(Evidence.model_validate_json(stored)) == book.answer(evidence)


def test_evidence_from_before_there_were_rules_still_gets_steps(book):
    stored = book.examine(RAISED).model_dump_json(exclude={"diagnosis"})
    assert "update-app" in step_ids(book.answer(Evidence.model_validate_json(stored)))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("The Lantern example workflow gives an error in ComfyUI.", "update-addon:lantern"),
        ("I get an error when updating the Impact Pack in ComfyUI.", "reinstall-addon:comfyui-impact-pack"),
        ("Since the last update, OneTrainer saves nothing.", "roll-back-app"),
        ("My workflows open in ComfyUI v0.3.28 but not in v0.3.29.", "roll-back-app"),
    ],
)
def test_a_complaint_in_words_gets_the_step_for_its_kind(book, text, first):
    assert step_ids(book.ask(text))[0] == first


def test_who_installed_the_missing_nodes_is_not_told_to(book):
    steps = walk(book, "ComfyUI still shows missing nodes, even after installing all missing nodes.")
    assert steps
    assert not any(step.id.startswith("install-addon:") for step in steps)


def test_an_unlisted_model_is_looked_for_in_the_folder_that_the_addon_names(book):
    answer = book.ask("My models do not appear in the list of the Lantern node in ComfyUI.")
    assert any(step.kind == "model-file" and "Lantern" in step.text for step in answer.steps)


def test_who_says_that_something_failed_to_import_names_an_addon(book):
    assert "update-addon:tidetables" in step_ids(book.ask("TideTables failed to import into ComfyUI."))[:3]


def test_the_managers_routine_lines_do_not_accuse_it(book):
    log = "ComfyUI-Manager: installing dependencies done.\n** Platform: Windows"
    assert book.ask(f"My ComfyUI crashes on every workflow.\n{log}").suspects == []


def test_a_flag_that_cures_is_not_the_suspect(book):
    answer = book.ask("ComfyUI on my GTX 1660: my images come out black.")
    assert answer.steps[0].target.startswith("--")
    assert answer.steps[0].target not in [each.name for each in answer.suspects]


def test_a_step_for_wsl_does_not_lead_where_nothing_shows_wsl(book):
    answer = book.ask("ComfyUI on Linux, RX 7800 XT\nRuntimeError: No HIP GPUs are available")
    assert not answer.steps[0].text.startswith("If the app runs in WSL")


@pytest.mark.parametrize(
    ("function", "loaded", "suspects"),
    [
        ("teacache_flux_forward", None, ["ComfyUI-TeaCache"]),
        ("tide_cache_forward", "ComfyUI-TideCache", ["ComfyUI-TideCache"]),
        ("teacache_flux_forward", "ComfyUI-TideCache", ["all custom nodes"]),
    ],
)
def test_a_function_that_refuses_the_apps_call_names_its_addon(book, function, loaded, suspects):
    listed = f"Import times for custom nodes:\n   0.0 seconds: /opt/ComfyUI/custom_nodes/{loaded}\n"
    answer = book.ask(
        f"{listed if loaded else ''}Starting server\ngot prompt\nTraceback (most recent call last):\n"
        '  File "/opt/ComfyUI/comfy/ldm/flux/model.py", line 244, in forward\n'
        f"TypeError: {function}() got an unexpected keyword argument 'transformer_options'"
    )
    assert [each.name for each in answer.suspects] == suspects
    assert (answer.steps[0].kind, answer.steps[0].target) == ("update-addon", suspects[0])


def test_a_keyword_that_a_decorator_served_is_not_dated_by_its_signature(book):
    answer = book.ask("TypeError: hf_hub_download() got an unexpected keyword argument 'use_auth_token'")
    assert answer.matches[0].id == "hub-too-new"
    assert "0.11" not in answer.to_json()
