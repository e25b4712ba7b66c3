/** Paths under the user's home folder. */
export const CREDENTIALS =
  `.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .npmrc .yarnrc.yml .pypirc .pgpass
  .my.cnf .vault-token .password-store .Xauthority .terraform.d .cargo/credentials .cargo/credentials.toml
  .gem/credentials .m2/settings.xml .gradle/gradle.properties .cache/huggingface/token .bash_history .zsh_history
  .env .boto .s3cfg .databrickscfg .kaggle .fly/config.yml .pulumi/credentials.json .composer/auth.json .copilot
  .psql_history .mysql_history .local/share/fish/fish_history .local/share/opencode/auth.json
  .claude .claude.json .codex .gemini .config/gh .config/hub .config/glab-cli .config/gcloud .config/git/credentials
  .config/doctl .config/stripe .config/netlify .config/.wrangler .config/pypoetry/auth.toml .config/composer/auth.json
  .config/op .config/rclone .config/sops .config/containers .config/github-copilot .config/google-chrome
  .config/chromium .config/BraveSoftware .config/microsoft-edge .config/vivaldi .config/mozilla .mozilla snap/firefox
  snap/chromium .local/share/keyrings Library/Keychains Library/Cookies Library/Safari`
    .split(/\s+/)
    .concat(
      ['Google/Chrome', 'Firefox', 'BraveSoftware', 'Microsoft Edge'].map(
        (name) => `Library/Application Support/${name}`,
      ),
    );

/** Each names where a program has its credentials in place of the usual folder. */
export const CREDENTIAL_VARIABLES =
  `KUBECONFIG DOCKER_CONFIG GNUPGHOME GH_CONFIG_DIR CLOUDSDK_CONFIG AZURE_CONFIG_DIR NETRC
  GOOGLE_APPLICATION_CREDENTIALS AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE PGPASSFILE
  PASSWORD_STORE_DIR XAUTHORITY`.split(/\s+/);

/** The name of a variable that holds a credential itself, such as `NPM_TOKEN` or `AWS_SECRET_ACCESS_KEY`. */
export function namesCredential(variable: string): boolean {
  return /(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|(API|ACCESS|PRIVATE|SECRET)_?KEY)$/i.test(variable);
}
