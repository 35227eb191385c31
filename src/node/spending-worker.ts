import { parentPort } from "node:worker_threads";
import { Channel, type Packet } from "../base/channel";
import { once } from "../base/remember";
import { loadStoredPrices } from "./prices";
import { readLedger } from "./spending-read";

const loadPrices = once(() => (loadStoredPrices(), true));

const handlers = {
  read(file: string, countedElsewhere: readonly number[]) {
    // Here, bad prices reach the caller as the input error that they are.
    loadPrices();
    return readLedger(file, countedElsewhere);
  },
};

export type SpendingWorkerApi = typeof handlers;

const host = new Channel((packet) => parentPort?.postMessage(packet), handlers);
parentPort?.on("message", (packet: Packet) => host.receive(packet));
