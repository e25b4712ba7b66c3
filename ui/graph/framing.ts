import { useReactFlow, type Viewport } from '@xyflow/react';
import { type RefObject, useEffect, useRef, useState } from 'react';
import type { Box, Size } from '../../src/graph/arrange.ts';
import { HEADING, type Layout } from '../../src/graph/layout.ts';

/** Any smaller, and the words cannot be read. */
const LEAST_ZOOM = 0.75;

/** All of the drawing where that is legible, else as much as fits around a box, or its top. */
function framed(room: Size, drawing: Size, box: Box | undefined): Viewport {
  const zoom = Math.max(LEAST_ZOOM, Math.min(1, room.width / drawing.width, room.height / drawing.height));
  const offset = (free: number, length: number, middle: number): number => {
    const spare = free - length * zoom;
    return spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, free / 2 - middle * zoom));
  };
  const x = offset(room.width, drawing.width, box ? box.x + box.width / 2 : drawing.width / 2);
  return {
    zoom,
    x,
    y: offset(room.height, drawing.height, box ? box.y + Math.min(box.height, room.height / 2) / 2 : 0),
  };
}

function isInView(room: Size, { x, y, zoom }: Viewport, box: Box): boolean {
  const [left, top] = [box.x * zoom + x, box.y * zoom + y];
  return left >= 0 && top >= 0 && left + box.width * zoom <= room.width && top + HEADING * zoom <= room.height;
}

interface Framing {
  onInit: () => void;
  onMove: (cause: Event | null) => void;
  /** Brings a node into view, unless it is there. */
  reveal: (id: string) => void;
}

/** The view follows the run, until the person moves it. A `focus` that they chose is always shown. */
export function useFraming(
  frame: RefObject<HTMLElement | null>,
  layout: Layout,
  focus: string | undefined,
  isChosen: boolean,
): Framing {
  const flow = useReactFlow();
  const [isReady, setReady] = useState(false);
  const moved = useRef(false);
  const framedFor = useRef('');
  const roomOf = (): Size => frame.current?.getBoundingClientRect() ?? layout;
  const boxOf = (id: string | undefined): Box | undefined => layout.nodes.find(({ node }) => node.id === id);
  function reveal(id: string | undefined): void {
    const box = boxOf(id);
    if (box && !isInView(roomOf(), flow.getViewport(), box)) void flow.setViewport(framed(roomOf(), layout, box));
  }
  useEffect(() => {
    if (!isReady || !frame.current) return undefined;
    // It reports once at the start too.
    const observer = new ResizeObserver(() => {
      const room = roomOf();
      const sizes = [room.width, room.height, layout.width, layout.height].join();
      const isNew = sizes !== framedFor.current;
      framedFor.current = sizes;
      if (isNew && !moved.current) void flow.setViewport(framed(room, layout, boxOf(focus) ?? layout.nodes[0]));
      else if (isChosen || !moved.current) reveal(focus);
    });
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, [isReady, layout, focus]);
  return { onInit: () => setReady(true), onMove: (cause) => void (moved.current ||= Boolean(cause)), reveal };
}
