# shellcheck shell=bash
# Sourced after common.bash. It puts a JDK and Maven on PATH, and installs them if it must.

# shellcheck disable=SC2034 # the scripts that source this use it
quick_start=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
jdk="${XDG_CACHE_HOME:-$HOME/.cache}/testlab/jdk"

has_java_tools() {
    command -v mvn >/dev/null && [[ $(javac -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 17))
}

use_conda_forge_tools() {
    local installer
    if [[ ! -x $jdk/bin/mvn ]]; then
        installer=$(command -v micromamba || command -v mamba || command -v conda) ||
            fail "The dataspace needs a JDK of version 17 or later, and Maven." \
                "Install both, or install micromamba, then run this again."
        "$installer" create --quiet --yes --prefix "$jdk" --override-channels --channel conda-forge openjdk=21 maven
    fi
    export JAVA_HOME=$jdk/lib/jvm PATH=$jdk/lib/jvm/bin:$jdk/bin:$PATH
}

has_java_tools || use_conda_forge_tools
