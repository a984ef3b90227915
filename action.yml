name: Umavez check
description: Searches for failures under which a payment client pays twice, and fails if it finds one.
inputs:
  profile:
    description: The API that the command speaks. The default is `profile` in umavez.toml, which also takes every other option.
  command:
    description: The command that places one order. sh reads it. The default is `command` in umavez.toml.
  intercept:
    description: With `true`, the command's calls to the providers' host names go to the sandbox.
  junit:
    description: A file to write JUnit XML to.
  working-directory:
    description: Where to run it.
    default: .
  token:
    description: Downloads the release. If this action is in another private repository, give a token that may read that one.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - shell: sh
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_INTERCEPT: ${{ inputs.intercept }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/tools/action.sh"'
