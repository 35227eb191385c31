import { parentPort } from "node:worker_threads";
import { Channel, type Packet } from "../base/channel";
import { createInspection } from "./inspection";

const channel = new Channel((packet) => parentPort?.postMessage(packet), createInspection());
parentPort?.on("message", (packet: Packet) => channel.receive(packet));
