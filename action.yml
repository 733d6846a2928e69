name: benchrun
description: Fail a change that makes Go benchmarks worse, and say which function did it.

inputs:
  args:
    description: Flags and packages for benchrun. Quotes group words; nothing is expanded.
    default: ''
  working-directory:
    description: The folder to run in.
    default: .
  name:
    description: Names the artifact and the comment. Give each use in a workflow its own.
    default: benchrun
  shard:
    description: I/N, to measure one part of the benchmarks and leave the comment to a later job with merge.
    default: ''
  merge:
    description: Set to true to join the shards of this workflow run instead of measuring.
    default: 'false'
  comment:
    description: Set to false to write no pull request comment.
    default: 'true'
  go:
    description: The go command that builds benchrun, where the job's own is older than 1.21.
    default: go
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}

outputs:
  outcome:
    description: pass, regression or error.
    value: ${{ steps.run.outputs.outcome }}
  dir:
    description: The run folder.
    value: ${{ steps.run.outputs.dir }}

runs:
  using: composite
  steps:
    - name: Build benchrun
      id: build
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" build
      env:
        BENCHRUN_GO: ${{ inputs.go }}
        BENCHRUN_MERGE: ${{ inputs.merge }}

    - name: Download the shards
      if: inputs.merge == 'true'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ steps.build.outputs.work }}/shards

    - name: Run benchrun
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action.sh" run
      env:
        BENCHRUN_WORK: ${{ steps.build.outputs.work }}
        BENCHRUN_ARGS: ${{ inputs.args }}
        BENCHRUN_NAME: ${{ inputs.name }}
        BENCHRUN_SHARD: ${{ inputs.shard }}
        BENCHRUN_MERGE: ${{ inputs.merge }}

    - name: Upload the run folder
      id: upload
      if: ${{ !cancelled() && steps.run.outputs.dir != '' && steps.build.outputs.upload == 'true' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.run.outputs.artifact }}
        path: ${{ steps.run.outputs.dir }}
        if-no-files-found: ignore
        overwrite: true

    - name: Comment on the pull request
      if: ${{ !cancelled() && steps.run.outputs.dir != '' && inputs.comment == 'true' && inputs.shard == '' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" comment
      env:
        BENCHRUN_WORK: ${{ steps.build.outputs.work }}
        BENCHRUN_NAME: ${{ inputs.name }}
        BENCHRUN_ARTIFACT_URL: ${{ steps.upload.outputs.artifact-url }}
        BENCHRUN_PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_TOKEN: ${{ inputs.token }}
