import { parentPort } from "node:worker_threads";
import { Channel, type Packet } from "../base/channel";
import { once } from "../base/remember";
import { loadStoredPrices } from "./prices";
import { readLedger } from "./spending-read";

const loadPrices = once(() => (loadStoredPrices(), true));

const handlers = {
  read(file: string, countedElsewhere: readonly number[]) {
    // They are loaded within a call, so that bad prices reach the caller as an input error.
    loadPrices();
    return readLedger(file, countedElsewhere);
  },
};

export type SpendingWorkerApi = typeof handlers;

const host = new Channel((packet) => parentPort?.postMessage(packet), handlers);
parentPort?.on("message", (packet: Packet) => host.receive(packet));
