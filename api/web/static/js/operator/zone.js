// The field for an agent's time zone.

import { field } from "../ui/form.js";

export const zoneField = (props) =>
  field("Time zone", "input", {
    name: "timeZone",
    required: true,
    placeholder: "Type a city, and choose its zone",
    suggestions: ["UTC", ...Intl.supportedValuesOf("timeZone")],
    ...props,
  });
