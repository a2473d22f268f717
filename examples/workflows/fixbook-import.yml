# Copy to .github/workflows/ on the default branch, and replace OWNER/fixbook with where fixbook is hosted.
# It fills the cache that the replies start from: the model, the index of cases, and this repository's threads.
name: fixbook import

on:
  # GitHub switches this off in a public repository after 60 idle days. Enable it again in the Actions tab.
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:

permissions:
  contents: read
  issues: read
  discussions: read

jobs:
  import:
    runs-on: ubuntu-latest
    concurrency: fixbook-import
    steps:
      - uses: actions/checkout@v6
        with:
          sparse-checkout: .github
          persist-credentials: false
      - uses: OWNER/fixbook@main
        with:
          task: import
