import shutil

import pytest
from support import KITS


@pytest.fixture
def project(pytester):
    shutil.copytree(KITS, pytester.path, dirs_exist_ok=True)
    return pytester


@pytest.fixture
def run(project, service):
    return lambda *more: project.runpytest_subprocess("--testlab", f"--testlab-var=base_url={service.url}", *more)


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def test_it_is_off_unless_asked_for(project):
    project.makepyfile("import sys\ndef test_light(): assert not {'testlab', 'pydantic'} & set(sys.modules)")
    project.runpytest_subprocess().assert_outcomes(passed=1)


def test_each_test_passes_fails_or_is_skipped(run):
    outcome = run("parts", "-v", "--testlab-var=part=P-9", "--testlab-var=skip_tests=unknown.yaml")
    outcome.assert_outcomes(passed=1, failed=1, skipped=1)
    outcome.stdout.fnmatch_lines(
        [
            "parts/index.yaml::read FAILED*",
            "*status_code*200*404",
            "  at tests/read.yaml:11, in *",
            '  the reply was 404 {"error": "no such part"}',
            "parts: the trace is *.jsonl",
        ]
    )
    outcome.stdout.no_fnmatch_line("*traceback*")


@pytest.mark.parametrize("selection", [["parts", "-k", "later"], ["parts/index.yaml::later"]])
def test_only_the_selected_tests_are_played(run, service, selection):
    run(*selection).assert_outcomes(passed=1)
    assert service.paths == ["/parts/P-2"]


def test_a_fixture_gives_the_variables_of_a_package(project, package, service):
    project.makeconftest(f"""
        import pytest
        @pytest.fixture(scope="module")
        def testlab_variables(): return {{"base_url": "{service.url}"}}
    """)
    shutil.copy(package, project.path)
    project.runpytest_subprocess("--testlab", "parts.tck").assert_outcomes(passed=3)


def test_a_missing_input_fails_with_the_remedy(project):
    outcome = project.runpytest_subprocess("--testlab", "parts")
    outcome.assert_outcomes(failed=3)
    outcome.stdout.fnmatch_lines(["*base_url*", "*--testlab-var*"])


def test_an_invalid_tck_is_a_collection_error(project, run):
    edit(project.path / "parts/tests/read.yaml", "http/http_request", "http/htp_request")
    outcome = run("parts")
    outcome.assert_outcomes(errors=1)
    outcome.stdout.fnmatch_lines(["*read.yaml*htp_request*"])


def test_failed_preconditions_fail_the_selected_test(project, run):
    with (project.path / "parts/index.yaml").open("a") as manifest:
        manifest.write("""preconditions:
          - uses: http/http_request
            with: {url: "${{ env.base_url }}/health"}
            validate: [{uses: validate/assert, with: {input: status_code, operator: equals, value: 200}}]
        """)
    outcome = run("parts", "-k", "not read")
    outcome.assert_outcomes(failed=2)
    outcome.stdout.fnmatch_lines(["*preconditions failed*", "*/health"])


@pytest.mark.parametrize("option", ["P-2", "2"])
def test_a_choice_is_answered_by_id_or_position(run, service, option):
    run("chores", "-k", "choose", f"--testlab-choose=pick={option}").assert_outcomes(passed=1)
    assert service.paths == ["/parts/P-2", "/tidy"]


def test_an_unanswered_choice_fails_at_once_and_a_wait_is_announced(project, run, service):
    edit(project.path / "chores/tests/hook.yaml", "timeout_s: 60", "timeout_s: 0.1")
    outcome = run("chores")
    outcome.assert_outcomes(failed=2)
    outcome.stdout.fnmatch_lines(["hook waits up to 0.1 s for POST http://*/done", "*--testlab-choose pick=*P-1*"])
    assert service.paths == ["/tidy"]
