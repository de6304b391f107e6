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
    description: The tag of the release to download. Without it, the latest.
    default: ""
  repository:
    description: The repository whose releases have the wheels. Without it, that of this action.
    default: ""
  python:
    description: The interpreter that installs the wheel and runs your scripts.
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
          gh release download ${VERSION:+"$VERSION"} --repo "$REPOSITORY" --pattern '*.whl' --dir "$WHEEL"
        fi
        package=("$WHEEL")
        [[ ! -d $WHEEL ]] || package=(--find-links "$WHEEL" torch-lockstep)
        "$PYTHON" -m pip install --quiet --disable-pip-version-check --no-index --upgrade \
          --target "$RUNNER_TEMP/lockstep" "${package[@]}"

    # The checkout is thrown away after the job, so scripts need no sandbox.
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
          --format github --summary "$scratch/summary.md" --run-commands --no-sandbox --python "$PYTHON" \
          "${words[@]}" || status=$?
        [[ ! -f $scratch/summary.md ]] || cat "$scratch/summary.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
