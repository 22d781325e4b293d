name: tfplan-explain
description: Keep one comment on the pull request that says what a Terraform plan destroys, and why.

inputs:
  plan:
    description: Binary plans, plan JSON or directories of plans, one path on each line.
    required: true
  working-directory:
    description: The directory that the paths start from.
    default: .
  source:
    description: The root module's directory or the binary plan, if the plan is JSON and its source is elsewhere.
  base:
    description: The revision or directory to compare the source with. By default, the pull request's base.
  var-file:
    description: The files that the plan got with -var-file, one on each line.
  run-report:
    description: The report of `terragrunt run --all`.
  key:
    description: Names the comment, so that each job of a matrix keeps its own.
  config:
    description: The file with the team's gates, rules and waivers. By default, the nearest `.tfplan-explain.toml`.
  fail-on:
    description: What fails the step, such as `delete,replace`, besides the gates of that file. These cannot be waived.
  fail-if:
    description: JSONPath queries that fail the step if they match, one on each line.
  mask:
    description: Regular expressions whose matches are masked, one on each line.
  summary:
    description: Set to `true` to leave out the diff.
    default: "false"
  max-bytes:
    description: The largest comment to post. By default, what the forge takes.
  pull-request:
    description: The pull request's number, for an event that does not name one.
  verify:
    description: Set to `true` to post nothing, and fail unless the comment shows this very plan.
    default: "false"
  resolved:
    description: Also write the plan for policy engines here, as `resolve` does. For several plans, this is a directory.
  applied:
    description: Set to `true` after the apply, to post how it went in a comment of its own. It fails unless all went as planned.
    default: "false"
  events:
    description: With `applied`, the output of `terraform apply -json`.
  state:
    description: With `applied`, the output of `terraform show -json`. By default, that command is run.
  next:
    description: With `applied`, a plan that was made after the apply.
  digest-key:
    description: A secret of at least 16 characters, with which secrets are compared between pushes and by `verify`.
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install tfplan-explain
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/.ci/install" "$RUNNER_TEMP/tfplan-explain" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download"

    - name: Comment on the pull request
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script only as variables, so none can become shell code.
      env:
        TFPLAN_EXPLAIN_TOKEN: ${{ inputs.token }}
        INPUT_DIGEST_KEY: ${{ inputs.digest-key }}
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_RUN_REPORT: ${{ inputs.run-report }}
        INPUT_RESOLVED: ${{ inputs.resolved }}
        INPUT_APPLIED: ${{ inputs.applied }}
        INPUT_EVENTS: ${{ inputs.events }}
        INPUT_STATE: ${{ inputs.state }}
        INPUT_NEXT: ${{ inputs.next }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_VAR_FILE: ${{ inputs.var-file }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_IF: ${{ inputs.fail-if }}
        INPUT_MASK: ${{ inputs.mask }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_MAX_BYTES: ${{ inputs.max-bytes }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
      run: |
        # A checkout has one commit by default, and the parent of a pull request's merge commit is its base.
        if [[ -z $INPUT_BASE && $GITHUB_REF == */merge ]] && ! git rev-parse --quiet --verify "$GITHUB_SHA^1" >/dev/null 2>&1; then
          git fetch --quiet --no-tags --depth=2 origin "$GITHUB_SHA" || true
        fi
        tool() { "$RUNNER_TEMP/tfplan-explain/bin/tfplan-explain" "$@" </dev/null; }
        option() { if [[ -n $2 ]]; then args+=("$1=$2"); fi; }
        args=() plans=() status=0
        while read -r plan; do if [[ -n $plan ]]; then plans+=("$plan"); fi; done <<<"$INPUT_PLAN"
        option --source "$INPUT_SOURCE"
        option --run-report "$INPUT_RUN_REPORT"
        option --config "$INPUT_CONFIG"
        while read -r pattern; do option --mask "$pattern"; done <<<"$INPUT_MASK"
        while read -r file; do option --var-file "$file"; done <<<"$INPUT_VAR_FILE"
        # It comes first, so that it is written although a gate trips. If it fails, the comment is still posted.
        if [[ -n $INPUT_RESOLVED ]]; then tool resolve "${args[@]}" --output="$INPUT_RESOLVED" -- "${plans[@]}" || status=$?; fi
        option --key "$INPUT_KEY"
        option --max-bytes "$INPUT_MAX_BYTES"
        option --pull-request "$INPUT_PULL_REQUEST"
        if [[ $INPUT_SUMMARY == true ]]; then args+=(--summary); fi
        if [[ $INPUT_APPLIED == true ]]; then
          option --events "$INPUT_EVENTS"
          option --state "$INPUT_STATE"
          option --next "$INPUT_NEXT"
          tool applied --comment "${args[@]}" -- "${plans[@]}"
          exit "$status"
        fi
        option --base "$INPUT_BASE"
        option --fail-on "${INPUT_FAIL_ON//[[:space:]]/}"
        while read -r query; do option --fail-if "$query"; done <<<"$INPUT_FAIL_IF"
        if [[ $INPUT_VERIFY == true ]]; then args+=(--verify); fi
        if [[ -n $INPUT_DIGEST_KEY ]]; then export TFPLAN_EXPLAIN_DIGEST_KEY=$INPUT_DIGEST_KEY; fi
        tool comment "${args[@]}" -- "${plans[@]}"
        exit "$status"
