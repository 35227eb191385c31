/** An invented web shop, as a browser tool would describe its pages. */
import type { Random } from "../../src/base/random";

export const AREAS = [
  {
    url: "/catalogue",
    title: "Catalogue",
    fields: ["search", "min-price", "max-price"],
    buttons: ["apply-filters", "next-page", "sort-by-price"],
  },
  {
    url: "/product",
    title: "Product",
    fields: ["quantity", "gift-note"],
    buttons: ["add-to-cart", "choose-size", "show-reviews"],
  },
  {
    url: "/cart",
    title: "Cart",
    fields: ["quantity", "coupon"],
    buttons: ["apply-coupon", "remove-line", "update-cart"],
  },
  {
    url: "/checkout/address",
    title: "Address",
    fields: ["street", "postcode", "phone"],
    buttons: ["save-address", "use-billing-address"],
  },
  {
    url: "/checkout/delivery",
    title: "Delivery",
    fields: ["delivery-date", "instructions"],
    buttons: ["choose-express", "choose-pickup"],
  },
  {
    url: "/checkout/payment",
    title: "Payment",
    fields: ["card-number", "expiry", "voucher"],
    buttons: ["pay-now", "save-card"],
  },
  {
    url: "/orders",
    title: "Orders",
    fields: ["order-search", "return-reason"],
    buttons: ["cancel-order", "start-return", "download-invoice"],
  },
] as const;

export type Area = (typeof AREAS)[number];

export const ODD_INPUTS = [
  "",
  "0",
  "-1",
  "99999",
  "ZZ1",
  "  SAVE10 ",
  "31/02",
  "<b>bold</b>",
  "1e3",
  "ünïcode",
];

export const FAULTS = [
  "is accepted without a warning",
  "leaves the total unchanged",
  "clears the rest of the form",
  "shows a raw error code",
  "is applied twice",
];

const MATERIALS = ["Oak", "Linen", "Copper", "Wool", "Stoneware", "Walnut", "Canvas", "Glass"];
const THINGS = ["lamp", "throw", "kettle", "stool", "planter", "shelf", "mug", "basket", "clock"];
const PITCHES = [
  "Made to last, and easy to keep clean.",
  "A compact size for small rooms.",
  "Finished by hand, so no two are alike.",
  "Packed flat in recycled card.",
  "Back in stock after a long wait.",
];

/** About 5 KB of JSON. */
export function page(area: Area, orderId: string, { between, pick }: Random): string {
  const products = Array.from({ length: between(19, 25) }, () => ({
    sku: `SKU-${between(1000, 9999)}`,
    name: `${pick(MATERIALS)} ${pick(THINGS)}`,
    description: `${pick(PITCHES)} ${pick(PITCHES)}`,
    price: `${between(4, 180)}.${pick(["00", "50", "95"])}`,
    availability: pick(["in stock", "only a few left", "ships next week"]),
  }));
  return JSON.stringify({
    page: area.url,
    title: area.title,
    orderId,
    alerts: between(0, 4) === 0 ? [`Please check the ${pick(area.fields)} field.`] : [],
    forms: [{ ref: area.title.toLowerCase(), fields: area.fields, buttons: area.buttons }],
    navigation: AREAS.map(({ url, title }) => ({ text: title, href: url })),
    products,
  });
}

function tool(name: string, description: string, parameters: Record<string, string>) {
  const properties = Object.entries(parameters).map(
    ([key, about]) => [key, { type: "string", description: about }] as const,
  );
  return {
    type: "function",
    function: {
      name,
      description,
      parameters: {
        type: "object",
        properties: Object.fromEntries(properties),
        required: Object.keys(parameters),
      },
    },
  };
}

const RUN_ID = { runId: "The id of this test run." };

export const TOOLS = [
  tool("read_page", "Opens a page of the shop and returns its content.", {
    ...RUN_ID,
    url: "A path, such as /cart.",
  }),
  tool("click", "Clicks a control and returns the page that follows.", {
    ...RUN_ID,
    ref: "The control's ref.",
  }),
  tool("fill", "Types into a field, submits its form and returns the page.", {
    ...RUN_ID,
    ref: "The field's ref.",
    text: "What to type.",
  }),
  tool("get_order", "Looks up an order in the back office.", {
    ...RUN_ID,
    orderId: "The order's id.",
  }),
  tool("report_bug", "Files a bug and returns its id.", {
    ...RUN_ID,
    title: "One line.",
    steps: "How to reproduce it.",
  }),
  tool("list_bugs", "Lists the bugs filed in this run.", RUN_ID),
];
