import { Component, type ReactNode } from 'react';
import { messageOf } from '../../src/program/errors.ts';
import { Trouble } from './problem.tsx';

/** A view that cannot be drawn must not take the rest of the page, and its decision, with it. */
export class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: messageOf(error) };
  }

  override render(): ReactNode {
    const { fault } = this.state;
    if (fault === undefined) return this.props.children;
    return <Trouble problem={{ message: `This view cannot be drawn, which may be a bug in Heddle: ${fault}` }} />;
  }
}
