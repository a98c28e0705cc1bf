// The service worker, which keeps the page for use offline.
//
// A new version waits until the old one's tabs have closed, so that no page gets files of two versions.

declare const self: ServiceWorkerGlobalScope;
declare const FILES: string[];
declare const VERSION: string;

// Other copies of the page may share this origin.
const PREFIX = `idaten ${self.registration.scope} `, CACHE = PREFIX + VERSION;

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(["./", ...FILES.filter((name) => name !== "index.html")].map((name) => new Request(name, { cache: "no-cache" })));
}

async function activate(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all([...old.map((name) => caches.delete(name)), self.clients.claim()]);
}

async function respond(request: Request): Promise<Response> {
  const kept = await caches.match(request.url.replace(/\/index\.html(?=$|[?#])/, "/"), { cacheName: CACHE, ignoreSearch: true });
  return kept ?? fetch(request);
}

self.addEventListener("install", (event) => { event.waitUntil(install()); });
self.addEventListener("activate", (event) => { event.waitUntil(activate()); });
self.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && event.request.url.startsWith(self.registration.scope)) event.respondWith(respond(event.request));
});

export {};
