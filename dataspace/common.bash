# shellcheck shell=bash
# What the scripts in this folder share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
state=$root/target/dataspace
services=(engine sut registry)

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Sets `release` from RELEASE, with the Maven module of its connector and the folder that it is built into.
# shellcheck disable=SC2034 # the scripts that call this use them
choose_release() {
    release=${RELEASE:-jupiter}
    case $release in
        jupiter) connector_module=connector ;;
        saturn) connector_module=saturn ;;
        *) fail "RELEASE is '$release'. Set it to jupiter or saturn." ;;
    esac
    built=$state/build/$release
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
