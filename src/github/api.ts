export interface Author {
  user: { login: string; type: string } | null;
  author_association: string;
}

export interface Comment extends Author {
  id: number;
  body: string | null;
  created_at: string;
  updated_at: string;
  issue_url: string;
}

/** A pull request is an issue too. */
export interface Issue extends Author {
  number: number;
  title: string;
  body: string | null;
  created_at: string;
  updated_at: string;
  pull_request?: object;
}

/** What Heddle reads of an event. */
export interface Payload {
  action?: string;
  issue?: Issue;
  pull_request?: Issue;
  comment?: Comment;
  changes?: { body?: object };
  schedule?: string;
  client_payload?: { issue?: unknown };
  inputs?: { issue?: unknown } | null;
  repository?: { default_branch?: string };
}
