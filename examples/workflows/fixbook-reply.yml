# Copy to .github/workflows/ on the default branch, and replace OWNER/fixbook with where fixbook is hosted.
name: fixbook reply

on:
  issues:
    types: [opened, edited]
  issue_comment:
    types: [created, edited, deleted]
  discussion:
    types: [created, edited]
  discussion_comment:
    types: [created, edited, deleted]

permissions:
  contents: read
  issues: write
  discussions: write

jobs:
  reply:
    # fixbook checks all this again. Here it saves starting a runner.
    if: >-
      github.event.sender.type != 'Bot' && !github.event.issue.pull_request && (
        !github.event.comment
        || github.event.comment.user.id == (github.event.issue.user.id || github.event.discussion.user.id)
        || contains(github.event.comment.body, '/fixbook')
      )
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: fixbook-reply-${{ github.event.issue.number || github.event.discussion.number }}
    steps:
      - uses: actions/checkout@v6
        with:
          sparse-checkout: .github
          persist-credentials: false
      - uses: OWNER/fixbook@main
