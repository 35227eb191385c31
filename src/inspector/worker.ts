import { parentPort } from "node:worker_threads";
import { Channel, type Packet } from "../base/channel";
import { loadStoredPrices } from "../node/prices";
import type { WorkerHostApi } from "./protocol";
import { createInspection } from "./inspection";

loadStoredPrices();

const handlers = {};
const host = new Channel<WorkerHostApi>((packet) => parentPort?.postMessage(packet), handlers);
Object.assign(handlers, createInspection(host));
parentPort?.on("message", (packet: Packet) => host.receive(packet));
