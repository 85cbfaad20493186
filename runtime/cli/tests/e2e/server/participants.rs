//! What keeps participants apart, and away from the body's own services.

use serde_json::{Value, json};

use super::client::{Client, FORM, eventually, form, test};
use super::{JOBS, PACKAGES, QUICK, Server, WAITING, add_user, compiled, inputs, text};
use crate::harness::{EVIDENCE, Project, Reply, Service};

const RUN: &str = "/testlab/run/package";
const CALLING: &str = "execution: [{id: call, uses: http/http_request, with: {url: '${{ env.base }}'}}]";

/// A server with one package and two participants, of whom `acme` may reach `acmes_system`.
struct Hosting {
    project: Project,
    server: Server,
    package: String,
    admin: Client,
    acme: Client,
    bolt: Client,
}

fn hosting(project: Project, mut settings: Value, acmes_system: &str) -> Hosting {
    let package = compiled(&project, &[]);
    settings["api_token"] = "open-sesame".into();
    let server = Server::start(&project, settings);
    let admin = server.with_token("open-sesame");
    let acme = server.with_token(&add_user(&project, "acme", &["--allow", acmes_system]));
    let bolt = server.with_token(&add_user(&project, "bolt", &[]));
    Hosting { package: admin.store(&package), project, server, admin, acme, bolt }
}

fn waiting(settings: Value) -> Hosting {
    hosting(Project::with_test("", WAITING), settings, "http://127.0.0.1:9")
}

#[test]
fn every_route_keeps_the_wrong_participant_out() {
    let Hosting { server, package, admin, acme, bolt, project: _project } = waiting(json!({}));
    let [finished, running] = [(); 2].map(|()| acme.start_package(&package, json!({})));
    [&finished, &running].iter().for_each(|job| drop(acme.stream(job).until("step.waiting")));
    server.post(&format!("/runs/{finished}/done"), "{}");
    acme.finished(&finished);
    let (admins, file) = (admin.start_waiting(WAITING), admin.get(PACKAGES).json(200)[0]["file_path"].take());

    let description = server.get("/openapi.json").json(200);
    for (path, methods) in description["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let route = format!("{} {path}", method.to_uppercase());
            let request = route.replace("{package_id}", &package);
            match route.replace("/testlab", "").as_str() {
                _ if path.contains("{job_id}") => {
                    let reply =
                        |job: &str| bolt.send(&request.replace("{job_id}", job), &[], r#"{"value": "a"}"#).text(404);
                    let unknown = reply(&"0".repeat(32));
                    [&finished, &running, &admins].iter().for_each(|job| assert_eq!(reply(job), unknown, "{route}"));
                }
                "GET /health" | "GET /me" | "GET /packages" | "GET /packages/{package_id}" | "GET /tck-execution" => {
                    let reply = bolt.send(&request, &[], "").text(200);
                    assert!(![&running, "acme", text(&file)].iter().any(|it| reply.contains(it)), "{route}: {reply}");
                }
                "POST /run/package" | "POST /run/check" => {
                    for body in [json!({"path": file}), json!({"path": file, "package_id": package})] {
                        bolt.send(&request, &[], body.to_string()).refuses(403, "administrator");
                    }
                }
                "POST /packages" => bolt.send(&request, &[FORM], form("a-1.tck", b"x")).refuses(403, "administrator"),
                _ => bolt.send(&request, &[], test(QUICK)).refuses(403, "administrator"),
            }
        }
    }
    for query in ["", "waiting=true", "search=acme", "status=running", &format!("search={running}")] {
        assert_eq!(bolt.get(&format!("{JOBS}?{query}")).header("x-total-count"), Some("0"), "{query}");
    }
    assert_eq!(acme.listed(""), [&*finished, &*running]);
    assert_eq!((admin.listed("").len(), &admin.job(&running)["status"]), (3, &json!("RUNNING")));
    admin.get(&format!("{JOBS}/{running}/call")).refuses(403, "only the participant");
}

#[test]
fn a_job_reaches_only_its_participants_origins_and_its_evidence_names_them() {
    let elsewhere = Service::ok();
    let target = elsewhere.url.clone();
    let system = Service::start(move |request| match request.path.as_str() {
        "/away" => Reply::new(302, "").with_header("location", &target),
        _ => Reply::json(json!({})),
    });
    let project = Project::with_test(&inputs(&[("base", "string")]), CALLING).with_identity();
    let lab = hosting(project, json!({"network": "open", "allow": [elsewhere.url]}), &system.url);
    let run = |client: &Client, base: &str| client.run_package(&lab.package, json!({"base": base}));
    let denial = |job: Value| job["result"]["tests"][0]["execution"][0]["error"].to_string();

    assert!(denial(run(&lab.bolt, &system.url)).contains("testlab users allow bolt"));
    assert!(denial(run(&lab.acme, &elsewhere.url)).contains("not listed for the participant acme"));
    assert!(denial(run(&lab.acme, &format!("{}/away", system.url))).contains("not listed"));
    assert!(
        denial(run(&lab.acme, &format!("http://localhost:{}/testlab/health", lab.server.port))).contains("not listed")
    );
    assert_eq!((system.requests(), elsewhere.requests().len()), (vec!["GET /away".to_owned()], 0));

    let job = run(&lab.acme, &system.url);
    let id = text(&job["job_id"]);
    assert_eq!([&job["status"], &lab.acme.stream(id).until("job.started")["network"]], ["COMPLETED", "strict"]);
    lab.project.write(EVIDENCE, lab.acme.get(&format!("{JOBS}/{id}/evidence")).bytes());
    let (_, found) = lab.project.verify(&[]);
    assert_eq!([&found["participant"], &found["status"]], ["acme", "PASSED"], "{found:#}");
}

#[test]
fn a_participant_sets_only_inputs_and_their_own_bindings() {
    let (engine, system) = (Service::ok(), Service::ok());
    let connector = json!({"management_url": format!("{}/management", engine.url), "api_key": "the-bodys-key"});
    let project = Project::with_test(&inputs(&[("base", "string")]), CALLING);
    let lab = hosting(project, json!({"infrastructure": {"engine": {"connector": connector}}}), &system.url);
    // Not even an administrator's slip opens the engine to them.
    lab.project.testlab(&["users", "allow", "acme", &engine.url]).exits(0);
    let disguised = engine.url.replace("127.0.0.1", "localhost");
    let forbidden = [
        ("undeclared", "x", "not for a participant"),
        ("schemas.order", "{}", "not for a participant"),
        ("infrastructure.engine.connector.management_url", &system.url, "not for a participant"),
        ("infrastructure.engine.connector.participant_id", "BPNL1", "not for a participant"),
        ("infrastructure.sut.dtr.base_url", &engine.url, "test engine"),
        ("infrastructure.sut.connector.management_url", &disguised, "test engine"),
        ("infrastructure.sut.connector.dsp_url", "http://127.0.0.1:9/dsp", "not listed"),
        ("base", &disguised, "test engine"),
    ];
    for (name, value, cause) in forbidden {
        let mut request = json!({"package_id": lab.package, "runtime_vars": {"base": system.url}});
        request["runtime_vars"][name] = value.into();
        lab.acme.post(RUN, &request).refuses(403, cause);
        assert_eq!(lab.acme.post("/testlab/run/check", request).json(200)["problems"][0]["field"], name);
    }
    assert!(lab.admin.listed("").is_empty());

    let own = json!({"base": system.url, "infrastructure.sut.dtr.base_url": system.url, "skip_tests": []});
    assert_eq!(lab.acme.run_package(&lab.package, own)["status"], "COMPLETED");
    assert!(engine.requests().is_empty());
}

#[test]
fn a_participants_mock_gets_only_the_calls_that_name_its_run() {
    let lab = waiting(json!({}));
    let job = lab.acme.start_package(&lab.package, json!({}));
    lab.acme.stream(&job).until("step.waiting");
    assert_eq!(lab.server.post("/done", "{}").status, 404);
    assert_eq!(lab.server.post(&format!("/runs/{job}/done"), "{}").status, 200);
    assert_eq!(lab.acme.finished(&job)["status"], "COMPLETED");
}

#[test]
fn one_participant_takes_a_quarter_of_the_turns_and_of_the_queue() {
    let lab = waiting(json!({"max_concurrent_jobs": 4, "max_queued_jobs": 4}));
    let start = |client: &Client| client.start_package(&lab.package, json!({}));
    let first = start(&lab.acme);
    lab.acme.stream(&first).until("step.waiting");
    let second = start(&lab.acme);
    lab.acme.post(RUN, json!({"package_id": lab.package})).refuses(429, "your share");
    lab.bolt.stream(&start(&lab.bolt)).until("step.waiting");
    assert_eq!(lab.acme.job(&second)["status"], "QUEUED");

    lab.acme.steer(&first, "cancel").json(200);
    lab.acme.stream(&second).until("step.waiting");
}

#[test]
fn nobodys_jobs_push_out_anothers() {
    let lab = hosting(Project::with_test("", QUICK), json!({"job_retention": 1}), "http://127.0.0.1:9");
    let run = |client: &Client| text(&client.run_package(&lab.package, json!({}))["job_id"]).to_owned();
    let [kept, _, latest] = [&lab.acme, &lab.bolt, &lab.bolt].map(run);
    eventually(|| (lab.admin.listed("") == [&*kept, &*latest]).then_some(()));
}

#[test]
fn only_a_step_that_names_the_engines_registry_reaches_it() {
    let registry = Service::ok();
    let link = format!("{}/api/v3/shell-descriptors", registry.url);
    let system = Service::start(move |_| Reply::json(json!({"href": link})));
    let get = |url: &str| json!({"id": "get", "uses": "http/http_request", "with": {"url": url}, "returns": {"body.href": {"type": "string"}}});
    let follow = json!({"uses": "http/http_request", "with": {"url": "${{ execution.get.body.href }}"}});
    let tests = [
        ("linked", json!([get("${{ env.base }}"), follow])),
        ("assembled", json!([get("http://${{ env.host }}/api/v3/shell-descriptors")])),
        ("climbing", json!([get("${{ infrastructure.engine.dtr.base_url }}/named/${{ env.path }}")])),
        (
            "fallback",
            json!([{"uses": "digital-twin-registry/provider/get_shell_descriptor", "with": {"aas_identifier": "a"}}]),
        ),
        ("named", json!([get("${{ infrastructure.engine.dtr.base_url }}/named")])),
    ];
    let tests = tests.map(|(id, steps)| (id, format!("execution: {steps}")));
    let manifest = inputs(&[("base", "string"), ("host", "string"), ("path", "string")]);
    let project = Project::with_tests(&manifest, &tests.each_ref().map(|(id, phases)| (*id, phases.as_str())));
    let lab = hosting(project, json!({"infrastructure": {"engine": {"dtr": {"base_url": registry.url}}}}), &system.url);

    let given = json!({"base": system.url, "host": registry.url.trim_start_matches("http://"), "path": "../other"});
    let job = lab.acme.run_package(&lab.package, given);
    let last_error = |test: &Value| test["execution"].as_array().unwrap().last().unwrap()["error_code"].clone();
    let errors: Vec<_> = job["result"]["tests"].as_array().expect("a result").iter().map(last_error).collect();
    assert_eq!(
        json!(errors),
        json!(["CAPABILITY_DENIED", "CAPABILITY_DENIED", "CAPABILITY_DENIED", "CAPABILITY_DENIED", null])
    );
    assert_eq!(registry.requests(), ["GET /named"]);

    let unlisted = json!({"package_id": lab.package, "runtime_vars": {"base": system.url, "host": "h", "path": "p"}});
    let problem = &lab.bolt.post("/testlab/run/check", unlisted).json(200)["problems"][0];
    assert!(problem["field"] == "base" && text(&problem["message"]).contains("users allow bolt"), "{problem}");
}

#[test]
fn a_competitor_who_knows_a_jobs_id_cannot_fail_its_wait() {
    let lab = hosting(Project::with_test("", &WAITING.replace(", public: true", "")), json!({}), "http://127.0.0.1:9");
    let job = lab.acme.start_package(&lab.package, json!({}));
    lab.acme.stream(&job).until("step.waiting");
    let mock = format!("/runs/{job}/done");
    assert_eq!([lab.server.post(&mock, "{}").status, lab.server.get(&mock).status], [401, 404]);

    let call = lab.acme.get(&format!("{JOBS}/{job}/call")).json(200);
    let key = text(&call["command"]).split([' ', '\'']).find(|word| word.len() == 64).unwrap();
    assert_eq!(lab.server.send(&format!("POST {mock}"), &[("x-api-key", key)], "{}").status, 200);
    assert_eq!(lab.acme.finished(&job)["status"], "COMPLETED");
}
