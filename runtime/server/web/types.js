// The members of the server's replies that the page reads, and what its views share. Only the type checker loads this file.

/**
 * @typedef {{name: string | null, admin: boolean, origins: string[]}} User
 * @typedef {{view: HTMLElement, user: User, signal: AbortSignal}} Visit The signal says that the view was left.
 */

/**
 * @typedef {{package_id: string, name: string, version: string, format: string, size_bytes: number,
 *   uploaded_at: string, checksum: string, tck_name: string | null, tck_version: string | null,
 *   error: string | null}} Package
 * @typedef {Package & {signer: Signer | null, tck: Tck | null}} OpenedPackage
 * @typedef {{name: string | null, fingerprint: string, verified: boolean}} Signer
 * @typedef {{id: string, name: string, version: string | null, description: string | null, network: string,
 *   tests: TckTest[], inputs: Input[], infrastructure: Binding[], checkpoints: Checkpoint[],
 *   components: Component[], registrations: Registration[]}} Tck
 * @typedef {{id: string, file: string, name: string, description: string | null, skippable: boolean,
 *   steps: {id: string | null, name: string | null, uses: string, phase: string, checks: number}[]}} TckTest
 * @typedef {{id: string, type: string, required: boolean, secret: boolean, description?: string | null,
 *   placeholder?: string | null, default?: unknown}} Input
 * @typedef {{binding: string, required: boolean,
 *   fields: {name: string, needed: boolean, set: boolean, secret: boolean}[]}} Binding
 * @typedef {{id: string, instructions: string | null, description: string | null, value: unknown}} Registration
 * @typedef {{field: string | null, message: string}} Problem
 * @typedef {{test_name: string, step_id: string | null, uses: string, direction: string, name: string | null,
 *   label: string | null, description: string | null, timeout_s: number | null, conditional: boolean,
 *   repeated: boolean, state?: string}} Checkpoint
 * @typedef {{id: string, digest: string, size_bytes: number, steps: string[], addresses: Record<string, string>,
 *   allow: {http: string[], variables: string[], mocks: boolean, operator: boolean}}} Component
 */

/**
 * @typedef {{job_id: string, status: string, tck_id: string | null, package_id: string | null,
 *   package_name: string | null, created_at: string, started_at: string | null, finished_at: string | null,
 *   total_duration_s: number | null, error: string | null, waiting_for: {kind: string} | null,
 *   runtime_vars: Record<string, unknown> | null, result: {tests: TestResult[]} | null, identity: Identity | null,
 *   caveats: Caveat[] | null, participant: string | null, tck_name: string | null, tck_version: string | null,
 *   package_version: string | null, skipped_tests: string[] | null}} Job
 * @typedef {{tck: {digest: string | null, signer: {fingerprint: string, verified: boolean} | null},
 *   player: {version: string}, checks: string, bindings: Record<string, Record<string, string>>}} Identity
 * @typedef {{kind: string, names: string[], text: string}} Caveat
 * @typedef {{file: string, line: number}} Source
 * @typedef {{status: string, total_duration_s: number | null, execution: StepResult[]}} TestResult
 * @typedef {{step_name: string, step_type: string, phase: string, status: string, duration_s: number | null,
 *   inputs: unknown, output: unknown, exchanges: Exchange[], assertions: Check[], error: string | null,
 *   error_code: string | null, error_origin: string | null, error_context: unknown, error_source?: Source | null,
 *   doubts?: {reason: string, source: Source | null}[]}} StepResult
 * @typedef {{assertion: {uses: string, name: string | null, with_: {input: string, operator: string}},
 *   passed: boolean, expected: unknown, actual: unknown, message: string, severity: string, step_path: string[],
 *   source?: Source | null, doubt?: string | null, round?: {index: number, item: unknown} | null,
 *   reply?: {status_code: number, body: unknown} | null}} Check
 * @typedef {{headers: Record<string, string> | null, body: unknown}} Message
 * @typedef {{request: Message & {method: string, url: string}, error: string | null,
 *   response: Message & {status_code: number, duration_ms: number} | null}} Exchange
 */

/**
 * @typedef {{label?: string, description?: string, recommendation?: string | string[],
 *   fields?: {label: string, value: unknown}[]}} Action
 * @typedef {{dsp_url: unknown, participant_id: unknown, asset_id: unknown, catalog_filters: unknown}} Offer
 * @typedef {{method: string, url: string, path: string, offer: Offer | null, action: Action | null}} Listener
 * @typedef {{via: string, command: string, checks: {text: string, met: boolean}[]}} Call
 * @typedef {{id: string, label: string, description: string | null, details: unknown}} Option
 * @typedef {{options: Option[], action: Action | null}} Selection
 */

/**
 * @typedef {{test_index: number, top_position: string, step_id: string, step_type: string}} AtStep
 * @typedef {AtStep & {time: string, timeout_s: number}} Asking
 * @typedef {Asking & ({kind: "step_waiting", listener: Listener} | {kind: "step_selecting", selection: Selection})} Prompt
 * @typedef {Prompt | AtStep & (
 *   | {kind: "step_started", step_name: string, name: string | null, phase: string, inputs: unknown}
 *   | {kind: "step_completed" | "step_failed" | "step_skipped", result: StepResult}
 *   | {kind: "step_call", call: Exchange}
 *   | {kind: "step_listening" | "step_suspended", listener: Listener}
 *   | {kind: "step_received", request: {method: string, path: string, refused: string | null}}
 *   | {kind: "step_selected", option: Option}
 *   | {kind: "step_denied", target: string, message: string}
 *   | {kind: "step_log", component: string, level: string, text: string}
 *   | {kind: "step_event", component: string, name: string, data: unknown})} StepEvent
 * @typedef {{kind: "job_started", time: string, tests: {test_name: string, steps: number}[]}} JobStarted
 * @typedef {StepEvent | JobStarted
 *   | {kind: "job_paused" | "job_resumed"}
 *   | {kind: "job_held", kept: Record<string, string>}
 *   | {kind: "job_restored", lost: Record<string, string>}
 *   | {kind: "job_completed" | "job_failed" | "job_cancelled", status: string, error?: string | null,
 *       caveats?: Caveat[] | null}
 *   | {kind: "checkpoints_planned", checkpoints: Checkpoint[]}
 *   | {kind: "checkpoint_updated", index: number, checkpoint: Checkpoint}
 *   | {kind: "test_started", index: number}
 *   | {kind: "test_completed", index: number, result: TestResult}} JobEvent
 */

export {};
