#!/usr/bin/env bash
# The steps of action.yml. Inputs arrive in BENCHRUN_* variables, so that none
# is ever read as shell code. It keeps to bash 3.2, which macOS has.
set -euo pipefail

output() {
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

refuse() {
  echo "::error title=benchrun::$1"
  exit 2
}

has_artifacts() {
  [[ $GITHUB_SERVER_URL == https://github.com || $GITHUB_SERVER_URL == *.ghe.com ]]
}

build() {
  command -v go >/dev/null || refuse "Go is not installed: run actions/setup-go first."
  if [[ $BENCHRUN_MERGE == true ]] && ! has_artifacts; then
    refuse "GitHub Enterprise Server has no artifact service that this action can use, so it cannot merge shards there. Run the gate in one job, or carry the run folders yourself and call benchrun merge."
  fi
  # Only from 1.21 on can Go fetch the newer toolchain that builds benchrun.
  if [[ $(env -u GOROOT GOTOOLCHAIN=local "$BENCHRUN_GO" version) =~ go1\.(1?[0-9]|20)[^0-9] ]]; then
    refuse "Building benchrun needs Go 1.21 or later. Set up a newer Go in an earlier step, and give its path as the go input."
  fi
  local work
  work=$(mktemp -d "$RUNNER_TEMP/benchrun.XXXXXX")
  # The job's Go settings are meant for the code under test, and its Go may be
  # older than benchrun needs.
  env -u GOROOT GOTOOLCHAIN=auto GOWORK=off GOFLAGS=-mod=readonly GOOS= GOARCH= GOEXPERIMENT= CGO_ENABLED=0 \
    "$BENCHRUN_GO" build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$work/bin/" ./cmd/benchrun
  output work "$work"
  if has_artifacts; then output upload true; fi
}

run() {
  local name=$BENCHRUN_NAME dir=$BENCHRUN_WORK/run words=$BENCHRUN_WORK/words args word status=0
  [[ $name =~ ^[A-Za-z0-9._-]+$ ]] || refuse "The name input may hold only letters, digits, dots, dashes and underscores."
  [[ $BENCHRUN_SHARD =~ ^([0-9]+/[0-9]+)?$ ]] || refuse "The shard input must look like 2/4."

  : >"$words"
  if [[ $BENCHRUN_ARGS =~ [^[:space:]] ]]; then
    # xargs honours quotes and expands nothing.
    xargs printf '%s\0' <<<"$BENCHRUN_ARGS" >"$words" || refuse "The args input has an unclosed quote."
  fi
  if [[ $BENCHRUN_MERGE == true ]]; then
    args=(merge -out "$dir")
    # A lone artifact is unpacked without a folder of its own.
    for word in "$BENCHRUN_WORK"/shards/{,*/}run.json; do
      if [[ -f $word ]]; then printf '%s\0' "${word%/run.json}" >>"$words"; fi
    done
  elif [[ -n $BENCHRUN_SHARD ]]; then
    args=(gate -out "$dir" -shard "$BENCHRUN_SHARD")
    name=$name-shard-${BENCHRUN_SHARD%/*}
  else
    args=(gate -out "$dir")
  fi
  while IFS= read -r -d '' word; do args+=("$word"); done <"$words"

  # In a container job the checkout belongs to another user, and actions/checkout trusts it only for itself.
  local settings=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$settings=safe.directory" "GIT_CONFIG_VALUE_$settings=*" GIT_CONFIG_COUNT=$((settings + 1))

  output dir "$dir"
  output artifact "$name"
  "$BENCHRUN_WORK/bin/benchrun" "${args[@]}" || status=$?
  # The folder's own report.md shows charts that a comment cannot reach.
  "$BENCHRUN_WORK/bin/benchrun" report -format markdown "$dir" >"$BENCHRUN_WORK/report.md" 2>/dev/null || true
  case $status in
    0) output outcome pass ;;
    1) output outcome regression ;;
    *) output outcome error ;;
  esac
  return "$status"
}

comment_body() {
  local report=$BENCHRUN_WORK/report.md
  echo "$MARKER"
  if [[ -s $report ]]; then
    head -c 65000 "$report" # GitHub takes 65,536 characters, and the worst news is first
  else
    echo "**benchrun** stopped before it had a report. The log says why."
  fi
  printf '\n\n[Log](%s)' "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
  if [[ -n $BENCHRUN_ARTIFACT_URL ]]; then printf ' · [Run folder](%s)' "$BENCHRUN_ARTIFACT_URL"; fi
}

post_comment() {
  local issues=repos/$GITHUB_REPOSITORY/issues body=$BENCHRUN_WORK/comment.md me ids
  comment_body >"$body" || return
  # Only a person's token has a user. Anyone can type the marker, so the author counts too.
  me=$(gh api user --jq .login 2>/dev/null) || me=
  ids=$(ME=$me gh api "$issues/$BENCHRUN_PULL_REQUEST/comments" --paginate --jq \
    '.[] | select((.user.type == "Bot" or .user.login == env.ME) and (.body | startswith(env.MARKER))) | .id') || return
  if [[ -n $ids ]]; then
    gh api "$issues/comments/${ids%%[!0-9]*}" --method PATCH --field "body=@$body" --silent
  else
    gh api "$issues/$BENCHRUN_PULL_REQUEST/comments" --method POST --field "body=@$body" --silent
  fi
}

comment() {
  [[ -n $BENCHRUN_PULL_REQUEST ]] || return 0
  export MARKER="<!-- benchrun: $BENCHRUN_NAME -->"
  export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN
  post_comment ||
    echo "::notice title=benchrun::No comment was written: that needs the gh command and pull-requests: write, which a fork's pull request never has. The report is in the job summary."
}

"$1"
