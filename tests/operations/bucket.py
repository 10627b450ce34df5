"""An S3 mock on loopback that can be stopped and started again with its contents."""

import boto3
from moto.server import ThreadedMotoServer


class Bucket:
    def __init__(self):
        self.port = 0
        self.start()
        address = f"http://127.0.0.1:{self.port}"
        keys = {"aws_access_key_id": "a", "aws_secret_access_key": "b"}
        name = f"rfcr-{self.port}"  # all of a process's mocks share their contents
        boto3.client("s3", "us-east-1", endpoint_url=address, **keys).create_bucket(Bucket=name)
        self.url = f"s3://{name}/site?endpoint_url={address}&access_key=a&secret_key=b&region_name=us-east-1"

    def start(self):
        self.server = ThreadedMotoServer("127.0.0.1", self.port, verbose=False)
        self.server.start()
        self.port = self.server.get_host_and_port()[1]

    def stop(self):
        self.server.stop()
        self.server._server.server_close()
