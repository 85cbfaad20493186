# shellcheck shell=bash
# What the scripts in this folder share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
state=$root/target/dataspace
services=(engine sut registry)

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Prints the process id of a service that is running. A recorded id may have gone to another process since, so the
# command line must name the service too.
running_pid() {
    local pid
    [[ -f $state/run/$1.pid ]] && pid=$(<"$state/run/$1.pid") &&
        [[ $(ps -ww -o args= -p "$pid") == *"-Dtestlab.service=$state/run/$1 "* ]] && echo "$pid"
}

any_running() {
    local service
    for service in "${services[@]}"; do
        running_pid "$service" >/dev/null && return
    done
    return 1
}
