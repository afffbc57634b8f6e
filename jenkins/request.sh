#!/usr/bin/env bash
# Prints what a build is to do: test, compare or record. It prints only these fixed words, and needs no checkout.
set -euo pipefail

decline() {
    echo "Nothing to do: $1" >&2
    exit 0
}

if [[ -z ${CHANGE_ID:-} ]]; then
    if [[ ${BRANCH_IS_PRIMARY:-} == true ]]; then echo test record; else echo test; fi
    exit 0
fi

# Logins do not depend on case.
author=${GITHUB_COMMENT_AUTHOR:-}
trusted=${ISOTACH_TRUSTED_USERS:-}
[[ -n $author ]] || decline 'a pull request waits for the comment /test or /perf'
[[ $author =~ ^[A-Za-z0-9_-]+$ ]] || decline "the comment's author is no user"
trusted=" ${trusted//[,[:space:]]/ } "
[[ ${trusted,,} == *" ${author,,} "* ]] || decline "$author is not in ISOTACH_TRUSTED_USERS"

# Only the words that begin the comment count, so that a quotation or a mention starts nothing.
comment=${GITHUB_COMMENT:-}
read -ra words <<<"${comment//[[:space:]]/ }"
test='' compare=''
for word in "${words[@]}"; do
    case $word in
    /test) test='test' ;;
    /perf) compare=compare ;;
    *) break ;;
    esac
done
[[ -n $test$compare ]] || decline 'the comment begins with neither /test nor /perf'
echo $test $compare
