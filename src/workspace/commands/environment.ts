import type { Service } from '../../engine/ports.ts';
import { covers } from '../../program/grants.ts';
import { namesCredential } from '../sandbox/credentials.ts';
import type { Rules } from '../sandbox/rules.ts';
import { inRun, type Site } from '../site.ts';

const USUAL = new Set(
  `PATH HOME USER LOGNAME SHELL TERM NO_COLOR CI LANG LANGUAGE TZ TMPDIR TMP TEMP
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
  NODE_PATH NODE_ENV NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL DENO_DIR ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
  PYTHONPATH PYENV_ROOT PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX GOPATH GOROOT GOMODCACHE GOTOOLCHAIN
  CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN JAVA_HOME MAVEN_HOME GRADLE_HOME ANDROID_HOME DOTNET_ROOT
  GEM_HOME GEM_PATH RBENV_ROOT CC CXX PKG_CONFIG_PATH LD_LIBRARY_PATH SDKROOT DEVELOPER_DIR`.split(/\s+/),
);

/** What a command gets of the engine's variables. Only the author's own, outside a test, get more than the usual ones. */
export function inheritedEnv(
  site: Site,
  withheld: Set<string>,
  command: Service,
  rules: Rules,
): Record<string, string> {
  const { opened, permits } = command.authority;
  const isOpened = (name: string): boolean =>
    opened.env.includes(name) && permits.every(({ secrets }) => covers('secrets', secrets, name));
  const passes = (name: string): boolean => {
    if (command.secrets?.includes(name)) return true;
    if (withheld.has(name) || name.startsWith('HEDDLE_')) return false;
    if (USUAL.has(name) || name.startsWith('LC_') || isOpened(name)) return true;
    // A confined command of the author's may be running an agent's code, with the network.
    return rules.origin === 'author' && !rules.inTest && !(rules.confined && namesCredential(name));
  };
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(site.env)) if (value !== undefined && passes(name)) env[name] = value;
  return { ...env, HEDDLE_HOME: inRun(site, 'nested') };
}

/** Points the usual tools at folders that a confined command can write. */
export function scratchEnv(temporary: string, cache: string): Record<string, string> {
  return {
    TMPDIR: temporary,
    TMP: temporary,
    TEMP: temporary,
    XDG_CACHE_HOME: cache,
    npm_config_cache: `${cache}/npm`,
    GOCACHE: `${cache}/go-build`,
    PIP_CACHE_DIR: `${cache}/pip`,
    YARN_CACHE_FOLDER: `${cache}/yarn`,
  };
}
