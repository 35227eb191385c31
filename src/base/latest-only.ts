/**
 * Runs `task` now or, if it is running, once more when it ends. Calls in between are dropped,
 * so a slider drag never queues stale work. The task should read the newest state itself.
 */
export function latestOnly(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let wanted = false;

  async function drain(): Promise<void> {
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = undefined;
    }
  }

  return () => {
    wanted = true;
    return (running ??= drain());
  };
}
