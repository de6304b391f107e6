name: lockstep gate
description: Fail the job if a distributed training job would hang, crash or lose rows.
branding: {icon: check-circle, color: blue}

inputs:
  paths:
    description: Gate files, or folders of them. Quote a name that has spaces.
    required: true
  wheel:
    description: A wheel of torch-lockstep, or a folder of them. Without it, a release is downloaded.
    default: ""
  version:
    description: The tag of the release to download. Without it, the version of this action.
    default: ""
  repository:
    description: The repository whose releases have the wheels. Without it, that of this action.
    default: ""
  python:
    description: The interpreter that runs your scripts. It needs no pip.
    default: python3
  args:
    description: Further flags for `lockstep gate`.
    default: ""
  token:
    description: The token that downloads the release.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # Inputs reach the shell as variables, so none is ever run as code.
    - name: Install lockstep
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        WHEEL: ${{ inputs.wheel }}
        VERSION: ${{ inputs.version }}
        REPOSITORY: ${{ inputs.repository || github.action_repository }}
        GH_TOKEN: ${{ inputs.token }}
      run: |
        if [[ -z $WHEEL ]]; then
          WHEEL=$(mktemp -d)
          own=$(sed -n 's/^project(lockstep VERSION \([0-9.]*\).*/v\1/p' "$GITHUB_ACTION_PATH/CMakeLists.txt")
          gh release download "${VERSION:-$own}" --repo "$REPOSITORY" --pattern '*.whl' --dir "$WHEEL"
        fi
        # The wheel is unpacked, since the interpreter may have no pip.
        if [[ -d $WHEEL ]]; then
          tag=$("$PYTHON" -c 'import sys; print("cp%d%d" % min(sys.version_info[:2], (3, 12)))')
          WHEEL=$(find "$WHEEL/" -maxdepth 1 -name "torch_lockstep-*-$tag-*$(uname -m).whl" | sort -V | tail -n 1)
          [[ -n $WHEEL ]] || { echo "::error::lockstep: there is no wheel for $tag on $(uname -m)" && exit 2; }
        fi
        rm -rf "$RUNNER_TEMP/lockstep"
        "$PYTHON" -m zipfile --extract "$WHEEL" "$RUNNER_TEMP/lockstep"
        install -D "$RUNNER_TEMP"/lockstep/*.data/scripts/lockstep "$RUNNER_TEMP/lockstep/bin/lockstep"

    # Rare events need a script to be run again on the same files, and so need the sandbox.
    - name: Run the gate
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
        WORDS: ${{ inputs.args }} ${{ inputs.paths }}
        PATHS: ${{ inputs.paths }}
      run: |
        [[ $PATHS == *[![:space:]]* ]] || { echo "::error::lockstep: the input paths is empty" && exit 2; }
        scratch=$(mktemp -d)
        xargs printf '%s\0' <<<"$WORDS" >"$scratch/words"
        mapfile -d '' words <"$scratch/words"
        status=0
        PYTHONPATH=$RUNNER_TEMP/lockstep${PYTHONPATH:+:$PYTHONPATH} "$RUNNER_TEMP/lockstep/bin/lockstep" gate \
          --format github --summary "$scratch/summary.md" --run-commands --network --python "$PYTHON" \
          "${words[@]}" || status=$?
        [[ ! -f $scratch/summary.md ]] || cat "$scratch/summary.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
