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
<% if publish %>
          SITE_BRANCH: <{ branch | quoted }>
<% endif %>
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
<% if publish %>
          elif [ "$EVENT" = push ] && [ "$fork" = false ] && [ "$HEAD_BRANCH" = "$SITE_BRANCH" ]
          then
            if built pensieve-site; then task=site; fi
<% endif %>
          fi
          printf 'task=%s\nnumber=%s\nfork=%s\n' "$task" "$number" "$fork" >> "$GITHUB_OUTPUT"

<% if publish %>
  # A fork's pages would share this site's origin, so its preview stays an artifact.
  pages:
    needs: plan
    if: >-
      needs.plan.outputs.task == 'site' || needs.plan.outputs.task == 'clean' ||
      (needs.plan.outputs.task == 'preview' && needs.plan.outputs.fork == 'false')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      actions: read
      contents: write
      pages: write
      pull-requests: read
    outputs:
      url: ${{ steps.deploy.outputs.url }}
    env:
      TASK: ${{ needs.plan.outputs.task }}
      NUMBER: ${{ needs.plan.outputs.number }}
      BRANCH: <{ pages_branch }>
    steps:
      - name: Update the Pages branch
        run: |
          built=$RUNNER_TEMP/built remote=$GITHUB_SERVER_URL/$GH_REPO
          if [ "$TASK" = site ]; then
            folder=. artifact=pensieve-site replaced=(. ':!pr-preview' ':!CNAME')
          else
            folder=pr-preview/$NUMBER artifact=pensieve-preview-$NUMBER replaced=("$folder")
          fi
          if [ "$TASK" != clean ]; then
            # A pull request's code made the archive. It may hold plain files and folders only, and
            # nothing that git would act on. tar itself keeps every path inside the target.
            gh run download "$RUN_ID" --name "$artifact" --dir "$RUNNER_TEMP/download"
            archive=$RUNNER_TEMP/download/<{ archive }>
            tar -tvf "$archive" > "$RUNNER_TEMP/members"
            if grep -qv '^[-d]' "$RUNNER_TEMP/members"; then
              echo "::error::The artifact holds a link or a special file, so it is not deployed."
              exit 1
            fi
            mkdir "$built"
            tar -xf "$archive" -C "$built" --no-same-owner --no-same-permissions
            find "$built" -mindepth 1 -iname '.git*' -prune -exec rm -rf {} +
          fi
          gh auth setup-git

          # Other runs push here too. A run that loses starts again, and none ever forces.
          for _ in 1 2 3 4 5; do
            cd "$(mktemp -d "$RUNNER_TEMP/pages.XXXXXX")"
            git clone --quiet --depth 1 --branch "$BRANCH" "$remote" . ||
              git init --quiet --initial-branch "$BRANCH"
            git rm -r --quiet --ignore-unmatch -- "${replaced[@]}"
            if [ "$TASK" != clean ]; then
              mkdir -p "$folder"
              cp -R "$built/." "$folder"
              touch .nojekyll
              git add --all
            fi
            # A request that is closed while it has a merge conflict starts no run of its own.
            open=$(gh api --paginate "repos/$GH_REPO/pulls?state=open&per_page=100" --jq '.[].number')
            for preview in pr-preview/*; do
              if ! grep -qxF -- "${preview#*/}" <<< "$open"; then
                git rm -r --force --quiet --ignore-unmatch -- "$preview"
              fi
            done
            if git diff --cached --quiet; then exit 0; fi
            git -c user.name='github-actions[bot]' \
              -c user.email='github-actions[bot]@users.noreply.github.com' \
              commit --quiet --message "Pensieve: $TASK $folder"
            if git push --quiet "$remote" "$BRANCH"; then exit 0; fi
            sleep $((RANDOM % 3))
          done
          echo "::error::Could not push to $BRANCH. Check that no rule protects it."
          exit 1
      # A push with the workflow's own token need not start a Pages build.
      - name: Ask Pages to deploy it
        id: deploy
        run: |
          url=$(gh api "repos/$GH_REPO/pages" \
            --jq 'select(.source.branch == env.BRANCH) | .html_url') || url=
          if [ -z "$url" ]; then
            echo "::warning::Under Settings > Pages, choose to deploy from the branch $BRANCH."
            exit 0
          fi
          gh api --method POST "repos/$GH_REPO/pages/builds" --silent
          echo "url=${url%/}" >> "$GITHUB_OUTPUT"

<% endif %>
  comment:
    needs: <{ "[plan, pages]" if publish else "plan" }>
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
<% if publish %>
          PAGES_URL: ${{ needs.pages.outputs.url }}
<% endif %>
          MARKER: <{ marker | quoted }>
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
            if [ -z "$id" ] && grep -qxF '<{ unchanged }>' summary.md; then exit 0; fi
            lead="[Download the preview]($run#artifacts), unzip it, unpack \`<{ archive }>\`,"
            lead+=" and run \`python -m http.server\` there."
<% if publish %>
            if [ -n "$PAGES_URL" ]; then
              lead="**[Open the preview]($PAGES_URL/pr-preview/$NUMBER/<{ entry_page }>)**"
            fi
<% endif %>
          else
            if [ -z "$id" ]; then exit 0; fi
            jq --raw-output '.body | split("\n")[3:] | join("\n")' comment.json > summary.md
            lead="This pull request is closed, and its preview is removed."
            if [ "$TASK" = failed ]; then
              lead="[The latest preview failed]($run). This summary is of an earlier commit."
            fi
          fi

          # A fork can write any summary, so it is cut short and its mentions are defused here too.
          head -c <{ comment_bytes }> summary.md | jq --raw-input --slurp --arg lead "$lead" '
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
