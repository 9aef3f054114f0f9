#!/bin/bash
# Completion for crashtool. The build appends the verbs and their options.

declare -gA _crashtool_options _crashtool_takes_id

_crashtool_choices() {
    local verb=$1 previous=$2 word=$3
    if ((COMP_CWORD == 1)) || [[ $verb == help ]]; then
        echo "${!_crashtool_options[*]}"
    elif [[ $previous == --format || $previous == -f ]]; then
        echo c python mail markdown report
    elif [[ $word == -* ]]; then
        echo "${_crashtool_options[$verb]-}"
    elif [[ ${_crashtool_takes_id[$verb]-} && ! $previous =~ ^(-o|--output|--source)$ ]]; then
        echo last
        "${COMP_WORDS[0]}" list -n 100 2>/dev/null | awk 'NR > 1 { print $1 }'
    fi
}

_crashtool() {
    local word=${COMP_WORDS[COMP_CWORD]} choices
    choices=$(_crashtool_choices "${COMP_WORDS[1]}" "${COMP_WORDS[COMP_CWORD - 1]}" "$word")
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _crashtool crashtool
