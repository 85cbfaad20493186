# Sourced by scripts that need the example service. It sets `root`, `testlab` (from the script's argument), `work` (a
# new folder) and `base_url`, and on exit stops the service and removes the folder.
# shellcheck disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
testlab=$(realpath "${1:?usage: $0 TESTLAB_BINARY}")
work=$(mktemp -d)
export CARGO_TARGET_DIR="$root/target/examples"

mkfifo "$work/address"
python3 "$root/examples/twin-service/service.py" >"$work/address" &
service=$!
stop_service() {
    [[ -z $service ]] || { kill "$service" && wait "$service"; } || true
    service=
}
trap 'stop_service; rm -rf "$work"' EXIT
read -r base_url <"$work/address"
