# Publishes the website on the branch gh-pages. Choose that branch under Settings > Pages.
# The Colab buttons open their notebooks from the same branch.
name: Site
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: write
concurrency:
  group: site
  cancel-in-progress: true
jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: make site REPOSITORY="$GITHUB_REPOSITORY"
      - name: Push the site, and nothing else, to gh-pages
        run: |
          export GIT_INDEX_FILE="$RUNNER_TEMP/site-index"
          git -C site --git-dir=../.git --work-tree=. add --all --force
          commit=$(git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit-tree "$(git write-tree)" -m "Publish the site of $GITHUB_SHA")
          git push --force origin "$commit:refs/heads/gh-pages"
