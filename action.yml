name: fixbook
description: Reply to issues and discussions with the fix that worked.
branding:
  icon: book-open
  color: green

inputs:
  task:
    description: "`reply` answers the event. `import` refreshes the cache: model, index and threads."
    default: reply
  token:
    description: The token that reads the threads and writes the comment.
    default: ${{ github.token }}
  dry-run:
    description: "`true` puts the comment in the run's summary, and posts nothing."
    default: "false"
  screenshots:
    description: "`false` leaves out the reader of screenshots, so that the run starts sooner."
    default: "true"
  repositories:
    description: Whose threads `import` fetches, as OWNER/REPO separated by spaces. Empty for none.
    default: ${{ github.repository }}

outputs:
  verdict:
    description: "`match`, `possible` or `none`. Empty if the event needed no answer."
    value: ${{ steps.reply.outputs.verdict }}
  cases:
    description: The ids of the cases in the answer, separated by commas.
    value: ${{ steps.reply.outputs.cases }}

# No script holds an expression: values arrive in variables, and fixbook reads the event's file itself.
runs:
  using: composite
  steps:
    - name: Check the inputs
      shell: bash
      env:
        TASK: ${{ inputs.task }}
      run: |
        if [ "$TASK" != reply ] && [ "$TASK" != import ]; then
          echo "::error::fixbook: the input 'task' is either reply or import"
          exit 2
        fi

    # The job's own Python stays as it is. So each script sets LD_LIBRARY_PATH, which a self-hosted runner needs.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install fixbook
      shell: bash
      # Not in the checkout, where a module of the repository could stand in for venv or pip.
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SCREENSHOTS: ${{ inputs.screenshots }}
        TASK: ${{ inputs.task }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        package="$GITHUB_ACTION_PATH"
        if [ "$TASK" = reply ] && [ "$SCREENSHOTS" != false ]; then package+="[ocr]"; fi
        "$PYTHON" -m venv fixbook-venv
        fixbook-venv/bin/python -m pip install --quiet --no-compile --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$package"

    - name: Restore the model and the index
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/fixbook-cache
        key: fixbook-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: fixbook-

    - name: Reply
      id: reply
      if: inputs.task == 'reply'
      shell: bash
      env:
        FIXBOOK_HOME: ${{ runner.temp }}/fixbook-cache/home
        HF_HUB_CACHE: ${{ runner.temp }}/fixbook-cache/models
        FIXBOOK_GITHUB_API_URL: ${{ github.api_url }}
        FIXBOOK_GITHUB_TOKEN: ${{ inputs.token }}
        DRY_RUN: ${{ inputs.dry-run }}
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ "$DRY_RUN" != false ]; then export FIXBOOK_GITHUB_DRY_RUN="$DRY_RUN"; fi
        "$RUNNER_TEMP/fixbook-venv/bin/fixbook" github reply

    - name: Import
      if: inputs.task == 'import'
      shell: bash
      env:
        FIXBOOK_HOME: ${{ runner.temp }}/fixbook-cache/home
        HF_HUB_CACHE: ${{ runner.temp }}/fixbook-cache/models
        FIXBOOK_GITHUB_API_URL: ${{ github.api_url }}
        FIXBOOK_GITHUB_TOKEN: ${{ inputs.token }}
        REPOSITORIES: ${{ inputs.repositories }}
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ -d .github/fixbook/cases ]; then export FIXBOOK_CASE_FOLDERS=.github/fixbook/cases; fi
        "$RUNNER_TEMP/fixbook-venv/bin/fixbook" setup
        set -o noglob
        for repository in $REPOSITORIES; do
          "$RUNNER_TEMP/fixbook-venv/bin/fixbook" import --github="$repository"
        done

    # Runs that a stranger starts may not save a cache. An import that was cut short is saved, and resumes.
    - name: Save the model and the index
      if: always() && inputs.task == 'import'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/fixbook-cache
        key: fixbook-${{ github.run_id }}-${{ github.run_attempt }}
