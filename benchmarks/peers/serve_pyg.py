"""PyG's sampler with pyg-lib behind Python's HTTP server. Its graph is frozen."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import safetensors.numpy
import torch
from meter import FANOUTS, NODES, PAIRS, both_ways, read_pairs
from torch_geometric.data import Data
from torch_geometric.sampler import NeighborSampler, NodeSamplerInput


def main() -> None:
    torch.set_num_threads(1)
    src, dst = read_pairs(sys.argv[1])
    edges = torch.from_numpy(np.stack(both_ways(src[:PAIRS], dst[:PAIRS])))
    sampler = NeighborSampler(Data(edge_index=edges, num_nodes=NODES), FANOUTS)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        # The head and the body then go out together.
        wbufsize = -1

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            found = sampler.sample_from_nodes(
                NodeSamplerInput(None, torch.tensor(request["nodes"]))
            )
            edge_index = np.stack([found.row.numpy(), found.col.numpy()])
            body = safetensors.numpy.save({"n_id": found.node.numpy(), "edge_index": edge_index})
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}\nReady.", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
