import { Annotation, Command, END, entrypoint, interrupt, Send, START, StateGraph, task } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { folder, indexes, measure, size, work, workload } from './driver.js';

const checkpointer = SqliteSaver.fromConnString(`${folder}/langgraph.db`);
const State = Annotation.Root({ count: Annotation({ reducer: (_, next) => next }) });
const graph = () => new StateGraph(State);
const step = () => ({ count: work() });
const from = (body) => graph().addNode('body', body).addEdge(START, 'body');
const around = (body) => from(body).compile();
const loop = (body, then = END) =>
  from(body).addConditionalEdges('body', ({ count }) => (count < size ? 'body' : then));

function build() {
  if (workload === 'loop') return loop(step);
  if (workload === 'nested') return loop(around(around(around(step))));
  if (workload === 'fan-out') {
    const spread = () => indexes.map(() => new Send('item', {}));
    return graph().addNode('item', step).addConditionalEdges(START, spread);
  }
  if (workload === 'hold' || workload === 'approve') {
    const gate = () => void interrupt('Go on?');
    return loop(step, 'gate').addNode('gate', gate).addNode('last', step).addEdge('gate', 'last');
  }
  return graph()
    .addSequence(indexes.map((index) => [`s${index}`, step]))
    .addEdge(START, 's0');
}

/** A graph saves its whole state at each step, and a task only its result, which suits large ones. */
function tasks() {
  const one = task('one', async () => work());
  return entrypoint({ name: 'main', checkpointer }, async () => {
    for (let left = size; left > 0; left--) await one();
    return {};
  });
}

const main = workload === 'payload' ? tasks() : build().compile({ checkpointer });
const input = workload === 'approve' ? new Command({ resume: true }) : { count: 0 };
const config = { configurable: { thread_id: 'bench' }, durability: 'sync', recursionLimit: 2 * size + 10 };

await measure(
  async () => '__interrupt__' in (await main.invoke(input, config)) === (workload === 'hold'),
  () => checkpointer.db.close(),
);
