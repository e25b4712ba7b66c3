import { timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { sha256 } from '../program/digest.ts';

const SELF = ["'self'"];
const NONE = ["'none'"];

function refuse(context: Context, status: 401 | 403, message: string): Response {
  return context.json({ error: { code: 'SEC-004', message } }, status);
}

/** Even if a model's text got into the page as markup, it could run nothing and fetch nothing. */
export const strictHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

/** Any web page can reach loopback, under its own origin or a name that it points here. A tunnel may change the port. */
export const ownOriginOnly: MiddlewareHandler = async (context, next) => {
  const host = context.req.header('host') ?? '';
  const origin = context.req.header('origin');
  if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host)) {
    return refuse(context, 403, 'This page is served only as 127.0.0.1 or localhost.');
  }
  if (origin !== undefined && origin !== `http://${host}`) return refuse(context, 403, 'Other origins are refused.');
  return next();
};

/** The token is never a cookie, which a browser would also send to each other port of this host. */
export function bearerOf(token: string): MiddlewareHandler {
  const expected = Buffer.from(sha256(`Bearer ${token}`));
  return async (context, next) => {
    if (timingSafeEqual(Buffer.from(sha256(context.req.header('authorization') ?? '')), expected)) return next();
    return refuse(context, 401, 'Open the link that "heddle ui" printed, which carries the token.');
  };
}
