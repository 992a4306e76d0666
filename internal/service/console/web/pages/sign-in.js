// Asks for the secret, where the browser did not come by the link.
import { signIn } from "../api.js";
import { h, swap } from "../dom.js";
import { labelled, problem } from "../widgets.js";

export default function page(body, failure, proceed) {
  const secret = h("input", { type: "password", autocomplete: "off", required: true }), trouble = h("div", failure && problem(failure));
  function onsubmit(event) {
    event.preventDefault();
    signIn(secret.value).then(proceed, (error) => swap(trouble, problem(error)));
  }
  body.replaceChildren(h("main.sign-in", h("form.card", { onsubmit },
    h("img", { src: "logo.svg", alt: "" }), h("h1", "Sign in to sengi"),
    h("p", "Open the link that ", h("code", "sengi serve --link"), " prints, or paste what ", h("code", "sengi serve --secret"), " prints."),
    trouble, labelled("Secret", secret), h("button.button.primary", "Sign in"))));
  secret.focus();
}
