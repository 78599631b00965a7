# Written by `pensieve ci`, which rewrites this file unless you edit it (f822e656ca3900c5).
# Delivers what pensieve.yml built. This workflow can write, so it never checks out, installs or
# runs anything from a pull request. GitHub takes it from the default branch only.
name: Pensieve report

on:
  workflow_run:
    workflows: [Pensieve]
    types: [completed]

permissions: {}

concurrency:
  group: >-
    pensieve-report
    ${{ github.event.workflow_run.head_repository.id }}
    ${{ github.event.workflow_run.head_branch }}

defaults:
  run:
    shell: bash

env:
  GH_TOKEN: ${{ github.token }}
  GH_REPO: ${{ github.repository }}
  RUN_ID: ${{ github.event.workflow_run.id }}

jobs:
  # An artifact could claim any pull request, so the number comes from GitHub.
  plan:
    if: github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read
      pull-requests: read
    outputs:
      task: ${{ steps.plan.outputs.task }}
      number: ${{ steps.plan.outputs.number }}
      fork: ${{ steps.plan.outputs.fork }}
    steps:
      - name: Decide what to do
        id: plan
        env:
          EVENT: ${{ github.event.workflow_run.event }}
          HEAD_REPO: ${{ github.event.workflow_run.head_repository.full_name }}
          HEAD_BRANCH: ${{ github.event.workflow_run.head_branch }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
        run: |
          built() {
            gh api "repos/$GH_REPO/actions/runs/$RUN_ID/artifacts?name=$1" |
              jq --exit-status '.total_count > 0' > /dev/null
          }
          task=none number='' fork=true
          if [ "$HEAD_REPO" = "$GH_REPO" ]; then fork=false; fi

          if [ "$EVENT" = pull_request ]; then
            # The branch's open request, or else its last. After a newer push, that run reports.
            found=$(gh api --method GET "repos/$GH_REPO/pulls" \
              -f state=all -f "head=${HEAD_REPO%%/*}:$HEAD_BRANCH" --jq '
                map(select(.head.repo.full_name == env.HEAD_REPO))
                | max_by([.state == "open", .number]) // empty
                | select(.state == "closed" or .head.sha == env.HEAD_SHA)
                | "\(.state) \(.number)"')
            read -r state number <<< "$found"
            case $state in
              open) if built "pensieve-summary-$number"; then task=preview; else task=failed; fi ;;
              closed) task=clean ;;
            esac
          fi
          printf 'task=%s\nnumber=%s\nfork=%s\n' "$task" "$number" "$fork" >> "$GITHUB_OUTPUT"

  comment:
    needs: plan
    if: ${{ !cancelled() && needs.plan.outputs.number != '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read
      pull-requests: write
    steps:
      - name: Write or update the one comment
        env:
          TASK: ${{ needs.plan.outputs.task }}
          NUMBER: ${{ needs.plan.outputs.number }}
          MARKER: "<!-- pensieve:changes -->"
        run: |
          cd "$RUNNER_TEMP"
          comments=repos/$GH_REPO/issues/$NUMBER/comments
          run=$GITHUB_SERVER_URL/$GH_REPO/actions/runs/$RUN_ID
          gh api --paginate "$comments" --jq '.[]
            | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER)))' |
            jq --slurp 'first // {}' > comment.json
          id=$(jq --raw-output '.id // empty' comment.json)

          if [ "$TASK" = preview ]; then
            gh run download "$RUN_ID" --name "pensieve-summary-$NUMBER" --dir summary
            mv summary/summary.md .
            if [ -z "$id" ] && grep -qxF '<!-- pensieve:unchanged -->' summary.md; then exit 0; fi
            lead="[Download the preview]($run#artifacts), unzip it, unpack \`site.tar\`,"
            lead+=" and run \`python -m http.server\` there."
          else
            if [ -z "$id" ]; then exit 0; fi
            jq --raw-output '.body | split("\n")[3:] | join("\n")' comment.json > summary.md
            lead="This pull request is closed, and its preview is removed."
            if [ "$TASK" = failed ]; then
              lead="[The latest preview failed]($run). This summary is of an earlier commit."
            fi
          fi

          # A fork can write any summary, so it is cut short and its mentions are defused here too.
          head -c 60000 summary.md | jq --raw-input --slurp --arg lead "$lead" '
            (split("@\u200b") | join("@") | split("@") | join("@\u200b")) as $summary
            | {body: "\(env.MARKER)\n\($lead)\n\n\($summary)"[:65000]}' > request.json
          if [ -n "$id" ]; then
            gh api --method PATCH "repos/$GH_REPO/issues/comments/$id" --input request.json --silent
          else
            gh api --method POST "$comments" --input request.json --silent
          fi

  clean:
    needs: plan
    if: needs.plan.outputs.task == 'clean'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - name: Delete the pull request's previews
        env:
          NUMBER: ${{ needs.plan.outputs.number }}
        run: |
          artifacts=repos/$GH_REPO/actions/artifacts
          ids=$(gh api --paginate "$artifacts?name=pensieve-preview-$NUMBER" --jq '.artifacts[].id')
          for id in $ids; do gh api --method DELETE "$artifacts/$id" --silent; done
