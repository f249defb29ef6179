import { Component, type ReactNode } from "react";

type Props = { fallback: (error: unknown, retry: () => void) => ReactNode; children: ReactNode };
type State = { error: unknown };

/** Keeps a fault in rendering from blanking the whole window. */
export class Boundary extends Component<Props, State> {
  state: State = { error: null };

  static getDerivedStateFromError(error: unknown): State {
    return { error };
  }

  render(): ReactNode {
    return this.state.error
      ? this.props.fallback(this.state.error, () => this.setState({ error: null }))
      : this.props.children;
  }
}
